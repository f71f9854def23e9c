#include "ranks.h"

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    /* This solver lasts through all tests, so that StarPU starts only once. */
    nestchol_mpi *holder = own_solver("workers=2");
    assert_ok(set_up(holder, my_rows(identity(1))));
    const int failures = test_solving() + test_failures();
    nestchol_mpi_destroy(holder);
    stop_ranks();
    return failures;
}
