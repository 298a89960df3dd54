/* A network that tells which way the stripes in a picture run: across, down, falling or rising.
 * Its weights are designed, not trained. */
#ifndef MCU_NETWORK_H
#define MCU_NETWORK_H

#include <stdint.h>

enum { INPUT_SIDE = 20, CLASSES = 4 };

void network_prepare(void);
/* Gives a score for each class. */
void network_run(int8_t input[INPUT_SIDE * INPUT_SIDE], int8_t scores[CLASSES]);

#endif
