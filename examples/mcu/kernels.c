#include "kernels.h"

static int8_t *cell(struct tensor tensor, int row, int column)
{
    return &tensor.values[(row * tensor.side + column) * tensor.channels];
}

static int8_t requantise(int32_t sum, const struct weights *weights)
{
    int32_t value = ((sum + weights->bias) * weights->multiplier + 32768) >> 16;
    return (int8_t)(value < weights->least ? weights->least : value > 127 ? 127 : value);
}

static int32_t dot(const int8_t *a, const int8_t *b, int count)
{
    int32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void convolve(struct tensor in, const struct weights *weights, struct tensor out)
{
    int run = 3 * in.channels;
    for (int at = 0; at < out.side * out.side; at++) {
        for (int channel = 0; channel < out.channels; channel++) {
            int32_t sum = 0;
            for (int row = 0; row < 3; row++)
                sum += dot(cell(in, at / out.side + row, at % out.side),
                           &weights->values[(3 * channel + row) * run], run);
            out.values[at * out.channels + channel] = requantise(sum, weights);
        }
    }
}

void convolve_depthwise(struct tensor in, const struct weights *weights, struct tensor out)
{
    for (int at = 0; at < out.side * out.side; at++) {
        for (int channel = 0; channel < out.channels; channel++) {
            int32_t sum = 0;
            for (int tap = 0; tap < 9; tap++)
                sum += cell(in, at / out.side + tap / 3, at % out.side + tap % 3)[channel] *
                       weights->values[9 * channel + tap];
            out.values[at * out.channels + channel] = requantise(sum, weights);
        }
    }
}

static void pool(struct tensor in, struct tensor out, int takes_largest)
{
    int step = in.side / out.side;
    for (int at = 0; at < out.side * out.side; at++) {
        for (int channel = 0; channel < out.channels; channel++) {
            int32_t sum = 0, largest = -128;
            for (int tap = 0; tap < step * step; tap++) {
                int32_t value = (int32_t)cell(in, at / out.side * step + tap / step,
                                              at % out.side * step + tap % step)[channel];
                sum += value;
                largest = value > largest ? value : largest;
            }
            out.values[at * out.channels + channel] =
                (int8_t)(takes_largest || !step ? largest : sum / (step * step));
        }
    }
}

void pool_max(struct tensor in, struct tensor out)
{
    pool(in, out, 1);
}

void pool_average(struct tensor in, struct tensor out)
{
    pool(in, out, 0);
}

void connect_fully(struct tensor in, const struct weights *weights, struct tensor out)
{
    int inputs = in.side * in.side * in.channels;
    for (int channel = 0; channel < out.channels; channel++)
        out.values[channel] =
            requantise(dot(in.values, &weights->values[channel * inputs], inputs), weights);
}
