"""Other ways to speed up the examples, measured beside the plugin.

For each case, a peer gets whichever of its settings is fastest in a short trial. Compiling and
tuning are not timed. Every timed run is checked against the plain build. The output lists the
versions, the flags and the settings that won.

Graphite  -floop-nest-optimize, on the source with `restrict` and constant sides. Threads come from
          the source's OpenMP or from -floop-parallelize-all. GCC 12's Graphite transforms nests
          only in the second way, so where the first wins, the figure is GCC's on that source.
clang     The newest on the path, on the source with `restrict` and its OpenMP; 256-bit or 512-bit
          vectors.
Polly     The same clang and source, with aliasing ignored; untiled or with long tiles; threads from
          the source's OpenMP or from -polly-parallel.
Devito    All cases rewritten; opt=advanced, OpenMP, a choice of block sizes. It keeps its fast
          math, so its results need only agree within the tolerances in serve.py.
Halide    hdiff and vadv rewritten, in strict floating point, with a choice of schedules. The same
          tolerances apply.

The three compilers get the plain build's flags and may assume finite values, no traps and no signed
zeros. Their results must have the plain build's bits.
"""
