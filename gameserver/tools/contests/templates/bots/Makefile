CFLAGS = -std=c99 -O2 -g -Wall -Wextra -Werror

bot: *.c lib/*.c lib/*.h
	$(CC) $(CFLAGS) -Ilib -o $@ *.c lib/*.c $(LDLIBS)
