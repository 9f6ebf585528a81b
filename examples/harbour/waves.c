#include "harbour.h"

#include <math.h>

static const float courant = 0.5f;

void update_flow(struct strip *s)
{
    for (int i = 1; i <= s->rows; i++)
        for (int j = 0; j < s->n - 1; j++) {
            float here = AT(s, height, i, j), open = AT(s, wet, i, j);
            float kept = s->row_damping[i] * s->column_damping[j];

            AT(s, down, i, j) = kept * open * AT(s, wet, i + 1, j) *
                                (AT(s, down, i, j) - courant * (AT(s, height, i + 1, j) - here));
            AT(s, right, i, j) = kept * open * AT(s, wet, i, j + 1) *
                                 (AT(s, right, i, j) - courant * (AT(s, height, i, j + 1) - here));
        }
}

void update_height(struct strip *s)
{
    for (int i = 1; i <= s->rows; i++)
        for (int j = 1; j < s->n; j++) {
            float outflow = AT(s, down, i, j) - AT(s, down, i - 1, j) +
                            AT(s, right, i, j) - AT(s, right, i, j - 1);

            AT(s, height, i, j) = s->row_damping[i] * s->column_damping[j] *
                                  (AT(s, height, i, j) - courant * outflow);
        }
}

float highest_wave(const struct strip *s)
{
    float highest = 0;

    for (int i = 1; i <= s->rows; i++)
        for (int j = 0; j < s->n; j++)
            if (fabsf(AT(s, height, i, j)) > highest)
                highest = fabsf(AT(s, height, i, j));
    return highest;
}
