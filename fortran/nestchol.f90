! nestchol for Fortran 2018: the calls of nestchol.h, with Fortran's strings and 1-based arrays.
! SPDX-License-Identifier: BSD-3-Clause
!
! A solver is a type(c_ptr). Each function that can fail returns a status, as in C.
module nestchol
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: nestchol_create, nestchol_destroy, nestchol_set, nestchol_set_partition
  public :: nestchol_set_near_null_space, nestchol_set_coordinates
  public :: nestchol_csr, nestchol_analyse, nestchol_factor, nestchol_update
  public :: nestchol_solve, nestchol_apply, nestchol_get_report, nestchol_message, nestchol_text

  integer(c_int), parameter, public :: &
    NESTCHOL_OK = 0, NESTCHOL_MAX_ITERATIONS = 1, NESTCHOL_ACCURACY_LIMIT = 2, &
    NESTCHOL_INCONSISTENT = 3, NESTCHOL_CANCELLED = 4, NESTCHOL_BAD_INPUT = 10, &
    NESTCHOL_NOT_SYMMETRIC = 11, NESTCHOL_NOT_POSITIVE_DEFINITE = 12, NESTCHOL_TOO_LARGE = 13, &
    NESTCHOL_OUT_OF_MEMORY = 20, NESTCHOL_WRITE_FAILED = 21, NESTCHOL_RUNTIME_FAILED = 22
  integer(c_int), parameter, public :: NESTCHOL_BOTH_TRIANGLES = 0, NESTCHOL_ONE_TRIANGLE = 1
  integer(c_int), parameter, public :: &
    NESTCHOL_REFACTOR = 0, NESTCHOL_KEEP_FACTOR = 1, NESTCHOL_REFACTOR_WHEN_SLOW = 2

  type, bind(c), public :: nestchol_matrix
    integer(c_int64_t) :: n
    type(c_ptr) :: offsets, indices, values
    integer(c_int) :: offset_bits, index_bits, base, storage
  end type

  ! nestchol_text reads the members that are C strings.
  type, bind(c), public :: nestchol_report
    integer(c_int) :: status
    integer(c_int64_t) :: n, nnz
    type(c_ptr) :: method, reason
    integer(c_int64_t) :: iterations
    real(c_double) :: relative_residual
    integer(c_int64_t) :: levels, leaves, block_size
    real(c_double) :: fill
    integer(c_int64_t) :: repairs, null_pivots, factorizations, workers, unused_cores
    type(c_ptr) :: scheduler, mapping
    integer(c_int64_t) :: peak_bytes
    real(c_double) :: startup_seconds, analyse_seconds, factor_seconds, solve_seconds
    real(c_double) :: backward_error
    type(c_ptr) :: converged_by, workers_set_by, precision
  end type

  ! nestchol_csr(offsets, indices, values, storage): a view of 1-based CSR arrays, which must have
  ! the TARGET attribute. The offsets may have 32 or 64 bits.
  interface nestchol_csr
    module procedure csr_32, csr_64
  end interface

  ! nestchol_set(solver, name, value), where the value is a string, an integer or a double.
  interface nestchol_set
    module procedure set_text, set_integer, set_real
  end interface

  interface
    integer(c_int) function nestchol_create(solver) bind(c)
      import
      type(c_ptr), intent(out) :: solver
    end function

    subroutine nestchol_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function nestchol_set_partition(solver, n, part) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: n
      integer(c_int32_t), intent(in), optional :: part(n)
    end function

    integer(c_int) function nestchol_set_near_null_space(solver, n, count, vectors) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: n, count
      real(c_double), intent(in), optional :: vectors(n, count)
    end function

    integer(c_int) function nestchol_set_coordinates(solver, vertices, dimensions, xyz) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: vertices, dimensions
      real(c_double), intent(in), optional :: xyz(vertices, dimensions)
    end function

    integer(c_int) function nestchol_analyse(solver, a) bind(c)
      import
      type(c_ptr), value :: solver
      type(nestchol_matrix), intent(in) :: a
    end function

    integer(c_int) function nestchol_factor(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function nestchol_update(solver, a, reuse) bind(c)
      import
      type(c_ptr), value :: solver
      type(nestchol_matrix), intent(in) :: a
      integer(c_int), value :: reuse
    end function

    integer(c_int) function nestchol_solve(solver, count, b, guess, tol, x) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(in), optional :: guess(*)
      real(c_double), value :: tol
      real(c_double), intent(inout) :: x(*)
    end function

    integer(c_int) function nestchol_apply(solver, count, r, z) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: r(*)
      real(c_double), intent(inout) :: z(*)
    end function

    integer(c_int) function c_set(solver, name, text) bind(c, name='nestchol_set')
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function

    integer(c_int) function c_set_number(solver, name, number) bind(c, name='nestchol_set_number')
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end function

    type(c_ptr) function c_get_report(solver) bind(c, name='nestchol_get_report')
      import
      type(c_ptr), value :: solver
    end function

    type(c_ptr) function c_message() bind(c, name='nestchol_message')
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  type(nestchol_matrix) function csr_32(offsets, indices, values, storage) result(a)
    integer(c_int32_t), pointer, contiguous, intent(in) :: offsets(:), indices(:)
    real(c_double), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in) :: storage
    a = nestchol_matrix(size(offsets, kind=c_int64_t) - 1, c_loc(offsets), c_loc(indices), &
                        c_loc(values), 32, 32, 1, storage)
  end function

  type(nestchol_matrix) function csr_64(offsets, indices, values, storage) result(a)
    integer(c_int64_t), pointer, contiguous, intent(in) :: offsets(:)
    integer(c_int32_t), pointer, contiguous, intent(in) :: indices(:)
    real(c_double), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in) :: storage
    a = nestchol_matrix(size(offsets, kind=c_int64_t) - 1, c_loc(offsets), c_loc(indices), &
                        c_loc(values), 64, 32, 1, storage)
  end function

  integer(c_int) function set_text(solver, name, text) result(status)
    type(c_ptr), intent(in) :: solver
    character(*), intent(in) :: name, text
    status = c_set(solver, trim(name)//c_null_char, trim(text)//c_null_char)
  end function

  integer(c_int) function set_real(solver, name, number) result(status)
    type(c_ptr), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    status = c_set_number(solver, trim(name)//c_null_char, number)
  end function

  integer(c_int) function set_integer(solver, name, number) result(status)
    type(c_ptr), intent(in) :: solver
    character(*), intent(in) :: name
    integer, intent(in) :: number
    status = set_real(solver, name, real(number, c_double))
  end function

  ! A copy of the report as it stands.
  type(nestchol_report) function nestchol_get_report(solver) result(report)
    type(c_ptr), intent(in) :: solver
    type(nestchol_report), pointer :: original
    call c_f_pointer(c_get_report(solver), original)
    report = original
  end function

  function nestchol_text(string) result(text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(string, letters, [strlen(string)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

  function nestchol_message() result(text)
    character(:), allocatable :: text
    text = nestchol_text(c_message())
  end function

end module
