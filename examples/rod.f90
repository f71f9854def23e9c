! A rod held at both ends under two loads, from Fortran: 1-based arrays, two right-hand sides in
! one solve, and then a stiffer rod on the same pattern.
program rod
  use, intrinsic :: iso_c_binding
  use nestchol
  implicit none

  integer, parameter :: n = 99
  real(c_double), parameter :: h = 1d0/(n + 1), pi = acos(-1d0)
  integer(c_int32_t), target :: offsets(n + 1), indices(2*n - 1)
  real(c_double), target :: values(2*n - 1)
  real(c_double) :: x(n), loads(n, 2), u(n, 2), exact(n, 2)
  type(c_ptr) :: solver
  type(nestchol_matrix) :: a
  type(nestchol_report) :: report
  integer :: i

  ! The upper triangle of the second difference: row i holds columns i and i + 1.
  offsets = [(2*i - 1, i=1, n), 2*n]
  indices = [(i, i + 1, i=1, n - 1), n]
  values = [(2d0, -1d0, i=1, n - 1), 2d0]/h**2
  a = nestchol_csr(offsets, indices, values, NESTCHOL_ONE_TRIANGLE)

  x = [(i*h, i=1, n)]
  loads(:, 1) = 2
  exact(:, 1) = x*(1 - x)
  loads(:, 2) = sin(pi*x)
  exact(:, 2) = sin(pi*x)*(h/(2*sin(pi*h/2)))**2

  call require(nestchol_create(solver))
  call require(nestchol_set(solver, 'method', 'drop'))
  call require(nestchol_set(solver, 'tol', 1d-10))
  call require(nestchol_set(solver, 'max-iterations', 200))
  call require(nestchol_analyse(solver, a))
  call require(nestchol_factor(solver))
  call require(nestchol_solve(solver, 2_c_int64_t, loads, tol=0d0, x=u))
  if (maxval(abs(u - exact)) > 1d-8) error stop 'wrong displacements'

  values = 4*values
  call require(nestchol_update(solver, a, NESTCHOL_REFACTOR))
  call require(nestchol_solve(solver, 2_c_int64_t, loads, tol=0d0, x=u))
  if (maxval(abs(u - exact/4)) > 1d-8) error stop 'wrong displacements of the stiffer rod'

  report = nestchol_get_report(solver)
  print '(a, ": ", i0, " iterations, residual ", es7.1, ", mapping ", a)', &
    nestchol_text(report%method), report%iterations, report%relative_residual, &
    nestchol_text(report%mapping)
  if (report%factorizations /= 2) error stop 'wrong count of factorizations'
  call nestchol_destroy(solver)

contains

  subroutine require(status)
    integer(c_int), intent(in) :: status
    if (status /= NESTCHOL_OK) error stop nestchol_message()
  end subroutine

end program
