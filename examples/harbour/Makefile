CC = mpicc
CFLAGS = -O2 -ffp-contract=off $(EXTRA)
OBJECTS = main.o sea.o waves.o exchange.o output.o

harbour: $(OBJECTS)
	$(CC) -o $@ $(OBJECTS) $(LDLIBS) -lm

$(OBJECTS): harbour.h
