/* An OpenMP loop with no markers, whose workers are still alive at exit. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 8 << 20 };

int main(void)
{
    double *numbers = malloc(COUNT * sizeof *numbers), sum = 0;
    if (!numbers)
        return 1;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
    for (int i = 0; i < COUNT; i++)
        sum += numbers[i] = i % 7;
    printf("%.0f %.0f\n", sum, numbers[COUNT - 1]);
    free(numbers);
    return 0;
}
