/* Two coupled float fields for the wafer, one z column per processing element: u is read at
   radius 2, v at a diagonal neighbour, and the loop ends on a max reduction.
   usage: diffuse [nx] [ny] [nz] [max_steps] */
#include "../../../examples/case.h"
#include <math.h>

static int diffuse(int nx, int ny, int nz, int limit, float u[nx][ny][nz], float v[nx][ny][nz],
                   float next[nx][ny][nz])
{
    int t = 0;
    float change = 1;
#pragma stencil
    while (t < limit && change > 0.02f) {
        change = 0;
        for (int x = 2; x < nx - 2; x++)
            for (int y = 2; y < ny - 2; y++)
                for (int z = 1; z < nz - 1; z++)
                    next[x][y][z] = 0.3f * u[x][y][z] + 0.1f * (u[x][y][z - 1] + u[x][y][z + 1]) +
                                    0.1f * (u[x - 1][y][z] + u[x + 1][y][z] + u[x][y - 1][z]) +
                                    0.05f * u[x - 2][y][z] + 0.05f * u[x][y + 2][z] +
                                    0.1f * v[x + 1][y - 1][z];
        for (int x = 2; x < nx - 2; x++)
            for (int y = 2; y < ny - 2; y++)
                for (int z = 1; z < nz - 1; z++) {
                    change = fmaxf(change, fabsf(next[x][y][z] - u[x][y][z]));
                    u[x][y][z] = next[x][y][z];
                    v[x][y][z] = 0.9f * v[x][y][z] + 0.1f * next[x][y][z];
                }
        t++;
    }
    return t;
}

int main(int argc, char **argv)
{
    int nx = arg(argc, argv, 1, 9), ny = arg(argc, argv, 2, 8), nz = arg(argc, argv, 3, 31);
    size_t cells = (size_t)nx * ny * nz;
    float *u = floats(cells, 0, 1), *v = floats(cells, 0, 1), *next = floats(cells, 0, 1);

    printf("steps %d\n", diffuse(nx, ny, nz, arg(argc, argv, 4, 12), (void *)u, (void *)v, (void *)next));

    print_hash("u", u, cells * sizeof *u);
    print_hash("v", v, cells * sizeof *v);
    free(u);
    free(v);
    free(next);
}
