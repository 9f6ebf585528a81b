/* Groundwater flow through uneven rock: a 7-point stencil with a transmissibility on every face
   and a storage coefficient in every cell.
   usage: aquifer [nx] [ny] [nz] [steps]      large: 300 300 200 30 */
#include "case.h"

struct rock {
    double *tx, *ty, *tz; /* between a cell and the next one along each axis */
    double *storage;
};

static void flow(int nx, int ny, int nz, int steps, double dt, const struct rock *rock,
                 double **head, double **work)
{
    const double *tx = rock->tx, *ty = rock->ty, *tz = rock->tz, *storage = rock->storage;
    double *h = *head, *hnew = *work;
    long plane = (long)nx * ny;

#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int k = 1; k < nz - 1; k++)
            for (int j = 1; j < ny - 1; j++)
                for (int i = 1; i < nx - 1; i++) {
                    long c = k * plane + (long)j * nx + i;
                    double qx = tx[c] * (h[c + 1] - h[c]) - tx[c - 1] * (h[c] - h[c - 1]);
                    double qy = ty[c] * (h[c + nx] - h[c]) - ty[c - nx] * (h[c] - h[c - nx]);
                    double qz = tz[c] * (h[c + plane] - h[c]) - tz[c - plane] * (h[c] - h[c - plane]);
                    hnew[c] = h[c] + dt * (qx + qy + qz) / storage[c];
                }
        double *swap = h;
        h = hnew;
        hnew = swap;
    }
    *head = h;
    *work = hnew;
}

int main(int argc, char **argv)
{
    int nx = arg(argc, argv, 1, 47), ny = arg(argc, argv, 2, 35), nz = arg(argc, argv, 3, 23);
    size_t cells = (size_t)nx * ny * nz;
    struct rock rock;
    rock.tx = doubles(cells, 0.1, 1);
    rock.ty = doubles(cells, 0.1, 1);
    rock.tz = doubles(cells, 0.01, 0.1);
    rock.storage = doubles(cells, 0.5, 1);
    double *head = doubles(cells, 90, 110), *work = doubles(cells, 90, 110);

    double start = now();
    flow(nx, ny, nz, arg(argc, argv, 4, 11), 0.1, &rock, &head, &work);
    print_seconds_since(start);

    print_hash("head", head, cells * sizeof *head);
    free(head);
    free(work);
    free(rock.tx);
    free(rock.ty);
    free(rock.tz);
    free(rock.storage);
}
