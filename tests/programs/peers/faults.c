/* faults PAGES [MILLISECONDS]: touches that many fresh pages, and uses that much CPU time. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    size_t page = getpagesize(), size = atol(argv[1]) * page;
    char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    while (argc > 2 && clock() < atol(argv[2]) * (CLOCKS_PER_SEC / 1000))
        continue;
    return 0;
}
