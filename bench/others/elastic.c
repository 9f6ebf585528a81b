/* Elastic waves in a plane, in float: two velocities and three stresses on a staggered grid,
   fourth order in space, with three material fields and an explosive source.
   usage: elastic [nx] [nz] [steps]      large: 3000 3000 24 */
#include "case.h"

#define C1 1.125f
#define C2 (-1.0f / 24)
#define AHEAD_X(f) (C1 * (f[i + 1][j] - f[i][j]) + C2 * (f[i + 2][j] - f[i - 1][j]))
#define BEHIND_X(f) (C1 * (f[i][j] - f[i - 1][j]) + C2 * (f[i + 1][j] - f[i - 2][j]))
#define AHEAD_Z(f) (C1 * (f[i][j + 1] - f[i][j]) + C2 * (f[i][j + 2] - f[i][j - 1]))
#define BEHIND_Z(f) (C1 * (f[i][j] - f[i][j - 1]) + C2 * (f[i][j + 1] - f[i][j - 2]))

int main(int argc, char **argv)
{
    int nx = arg(argc, argv, 1, 157), nz = arg(argc, argv, 2, 133), steps = arg(argc, argv, 3, 15);
    size_t cells = (size_t)nx * nz;
    float (*vx)[nz] = (void *)floats(cells, -1, 1), (*vz)[nz] = (void *)floats(cells, -1, 1);
    float (*sxx)[nz] = (void *)floats(cells, -1, 1), (*szz)[nz] = (void *)floats(cells, -1, 1);
    float (*sxz)[nz] = (void *)floats(cells, -1, 1);
    float (*buoyancy)[nz] = (void *)floats(cells, 0.4, 0.5);
    float (*lambda)[nz] = (void *)floats(cells, 0.8, 1), (*mu)[nz] = (void *)floats(cells, 0.5, 0.7);
    float *wavelet = floats((size_t)steps, -1, 1);
    float dt_dx = 0.3f;
    int source_x = nx / 2, source_z = nz / 4;

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 2; i < nx - 2; i++)
            for (int j = 2; j < nz - 2; j++) {
                vx[i][j] += dt_dx * buoyancy[i][j] * (AHEAD_X(sxx) + BEHIND_Z(sxz));
                vz[i][j] += dt_dx * buoyancy[i][j] * (BEHIND_X(sxz) + AHEAD_Z(szz));
            }
#pragma omp parallel for
        for (int i = 2; i < nx - 2; i++)
            for (int j = 2; j < nz - 2; j++) {
                float exx = BEHIND_X(vx), ezz = BEHIND_Z(vz);
                float modulus = lambda[i][j] + 2 * mu[i][j];
                sxx[i][j] += dt_dx * (modulus * exx + lambda[i][j] * ezz);
                szz[i][j] += dt_dx * (lambda[i][j] * exx + modulus * ezz);
                sxz[i][j] += dt_dx * mu[i][j] * (AHEAD_Z(vx) + AHEAD_X(vz));
            }
        sxx[source_x][source_z] += wavelet[t];
        szz[source_x][source_z] += wavelet[t];
    }
    print_seconds_since(start);

    print_hash("vx", vx, cells * sizeof(float));
    print_hash("vz", vz, cells * sizeof(float));
    print_hash("sxx", sxx, cells * sizeof(float));
    print_hash("szz", szz, cells * sizeof(float));
    print_hash("sxz", sxz, cells * sizeof(float));
    free(vx);
    free(vz);
    free(sxx);
    free(szz);
    free(sxz);
    free(buoyancy);
    free(lambda);
    free(mu);
    free(wavelet);
}
