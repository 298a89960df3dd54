#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "host/capture/child.h"
#include "host/capture/session.h"
#include "host/cli/cli.h"
#include "host/cli/frame_watch.h"
#include "recorder/ports/linux/collect/clock.h"

static const char usage[] =
    "Usage: edgeprof record [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "Runs a program and records it, with its child processes. Its output, signals\n"
    "and exit status pass through.\n"
    "\n"
    "  -o, --output FILE   the capture to write (default: run.eprof)\n"
    "  --duration TIME     then end the capture and the program; 30s, 20m, 2h\n"
    "  --frames N          the same, once a pipeline has N complete frames\n"
    "  --label KEY=VALUE   store a label in the capture; may be repeated\n"
    "\n"
    "Examples:\n"
    "  edgeprof record -o run.eprof -- ./pipeline --camera 0\n"
    "  edgeprof record -o hot.eprof --duration 20m --label fan=off -- python3 vio.py\n";

enum { TICK_MS = 20, MAX_LABEL_BYTES = 1000 };
/* How long a process may take to reach its first event once its parent has gone, and to obey
 * SIGTERM. */
#define ORPHAN_GRACE_NS NS_PER_S
#define TERMINATE_GRACE_NS (5 * NS_PER_S)

struct recording {
    const char *path;
    int64_t duration_ns, frames;
    struct texts labels;
    bool help;

    struct session session;
    struct child child;
};

enum { DURATION = 256, FRAMES, LABEL };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"duration", required_argument, NULL, DURATION},
    {"frames", required_argument, NULL, FRAMES},
    {"label", required_argument, NULL, LABEL},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool take_label(struct texts *labels, const char *label, struct problem *problem)
{
    size_t key_size = strcspn(label, "=");
    if (!key_size || !label[key_size] || strlen(label) > MAX_LABEL_BYTES)
        return fail(problem, "--label %.60s: write KEY=VALUE, in at most %d bytes", label,
                    MAX_LABEL_BYTES);
    VEC_EACH(earlier, *labels)
        if (strncmp(*earlier, label, key_size + 1) == 0)
            return fail(problem, "--label %s: that key is given twice. Keep one", label);
    texts_add(labels, "%s", label);
    return true;
}

static bool take_option(struct recording *recording, int option, const char *value,
                        struct problem *problem)
{
    switch (option) {
    case 'h': return recording->help = true;
    case 'o':
        recording->path = value;
        return strcmp(value, "-") != 0 ||
               fail(problem, "-o -: standard output belongs to the program. Name a file");
    case DURATION: return parse_duration("--duration", value, 1, &recording->duration_ns, problem);
    case FRAMES: return parse_count("--frames", value, 1, &recording->frames, problem);
    case LABEL: return take_label(&recording->labels, value, problem);
    default: return false;
    }
}

static bool parse(struct recording *recording, int argc, char **argv, struct problem *problem)
{
    for (int option; (option = next_option(argc, argv, "+:ho:", options, problem)) != -1;)
        if (!take_option(recording, option, optarg, problem))
            return false;
    return recording->help || optind < argc ||
           fail(problem,
                "record needs a program to run, as in: edgeprof record -o run.eprof -- ./pipeline");
}

static void note_number(struct session *session, const char *key, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    session_note(session, WIRE_NOTE_INFO, key, text);
}

static void note_settings(struct recording *recording)
{
    VEC_EACH(label, recording->labels) {
        char *value = strchr(*label, '=');
        *value = '\0';
        session_note(&recording->session, WIRE_NOTE_LABEL, *label, value + 1);
    }
    if (recording->frames)
        note_number(&recording->session, "frame_limit", recording->frames);
}

/* Waits for the program, and for what it left behind that records. Returns the option whose limit
 * came first, or NULL. */
static const char *wait_for_end(struct recording *recording)
{
    struct child *child = &recording->child;
    struct frame_watch watch = frame_watch_start(recording->path, (size_t)recording->frames);
    int64_t start = clock_ns(CLOCK_MONOTONIC), last_alive = start;
    pid_t pids[POOL_PROCESSES];
    for (bool told = false;;) {
        child_wait(child, TICK_MS);
        int64_t now = clock_ns(CLOCK_MONOTONIC);
        bool alive = child->running || session_recorders(&recording->session, pids);
        if (child->running)
            last_alive = now;
        if (child->interrupted ||
            (!alive && (now - last_alive > ORPHAN_GRACE_NS ||
                        !child_has_orphans(child, recording->session.guardian))))
            return NULL;
        if (recording->duration_ns && now - start >= recording->duration_ns)
            return "--duration";
        if (recording->frames && frame_watch_is_done(&watch))
            return "--frames";
        if (!told && now - last_alive > ORPHAN_GRACE_NS) {
            say("the program has ended, but processes that it started still record; Ctrl-C ends "
                "the capture");
            told = true;
        }
    }
}

/* Returns how many there were. A shell that runs them would not pass the signal on. */
static size_t signal_all(struct recording *recording, int number)
{
    pid_t pids[POOL_PROCESSES];
    size_t count = session_recorders(&recording->session, pids);
    for (size_t i = 0; i < count; i++)
        if (pids[i] > 1 && pids[i] != recording->child.pid)
            kill(pids[i], number);
    if (recording->child.running)
        kill(recording->child.pid, number);
    return count + recording->child.running;
}

static void end_program(struct recording *recording)
{
    int64_t start = clock_ns(CLOCK_MONOTONIC);
    signal_all(recording, SIGTERM);
    while (signal_all(recording, 0) && clock_ns(CLOCK_MONOTONIC) - start < TERMINATE_GRACE_NS)
        child_wait(&recording->child, TICK_MS);
    if (signal_all(recording, SIGKILL))
        say("the program ignored SIGTERM for five seconds, and was killed");
}

static int run(struct recording *recording, struct problem *problem)
{
    struct session *session = &recording->session;
    const struct child *child = &recording->child;
    /* A capture that cannot begin is no reason to disturb a program that has. */
    bool begun = session_begin(session, problem);
    const char *limit = wait_for_end(recording);
    if (limit)
        session_note(session, WIRE_NOTE_INFO, "stopped_by", limit);
    else if (WIFSIGNALED(child->status))
        note_number(session, "signal", WTERMSIG(child->status));
    else
        note_number(session, "exit_status", WEXITSTATUS(child->status));
    session_close(session);
    if (limit)
        end_program(recording);

    int status = limit ? EXIT_DONE : child_exit_status(child);
    if (!begun)
        return status ? status : EXIT_BAD_INPUT;
    if (session->collector.write_error)
        say("warning: %s could not be written in full: %s. %" PRIu64
            " events were left unsaved; `edgeprof report` counts all that were lost",
            recording->path, strerror(session->collector.write_error), session->unsaved_events);
    if (!session_has_had_recorders(session))
        say("warning: no process recorded anything. Link the program with the edgeprof library, or "
            "import eprof in Python");
    return status;
}

int record_command(int argc, char **argv)
{
    static struct recording recording = {.path = "run.eprof"};
    struct problem problem = {0};
    int status = EXIT_BAD_INPUT;
    if (parse(&recording, argc, argv, &problem) && recording.help) {
        fputs(usage, stdout);
        status = finish_output();
    } else if (!problem.text) {
        child_take_signals(&recording.child);
        if (session_open(&recording.session, recording.path, argv + optind, &problem)) {
            note_settings(&recording);
            setenv("EPROF_POOL", recording.session.pool_path, 1);
            if (child_start(&recording.child, argv + optind, &problem))
                status = run(&recording, &problem);
        }
        session_free(&recording.session);
        witness_stop(&recording.child.witness);
    }
    texts_free(&recording.labels);
    if (problem.text)
        give_up(&problem);
    return status;
}
