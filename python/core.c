/* The extension module nestchol._core: the C interface, one method a call, over plain buffers.
 * A method returns the name of the library's status, and the package turns that into exceptions. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdbool.h>
#include <unistd.h>

#include "interrupt.h"

typedef struct solver_object {
    PyObject base;
    nestchol_solver *solver; /* NULL once closed */
    pid_t busy_in;           /* the process that is in a call, which a forked child is not; or 0 */
    int interruptible;
    PyThreadState *thread;
    PyObject *monitor; /* borrowed for the length of a solve */
} solver_object;

static PyObject *name_of(nestchol_status status)
{
    return PyUnicode_FromString(nestchol_status_name(status));
}

static bool is_ready(const solver_object *self)
{
    const bool busy = self->busy_in == getpid();
    if (!self->solver)
        PyErr_SetString(PyExc_ValueError, "the factor is closed");
    else if (busy)
        PyErr_SetString(PyExc_RuntimeError, "a monitor cannot use the factor that called it");
    return self->solver && !busy;
}

/* Between these two, other threads run and no Python object may be touched. */
static void begin_call(solver_object *self)
{
    self->busy_in = getpid();
    if (self->interruptible)
        cancel_on_interrupt(self->solver);
    self->thread = PyEval_SaveThread();
}

static PyObject *end_call(solver_object *self, nestchol_status status)
{
    PyEval_RestoreThread(self->thread);
    if (self->interruptible)
        restore_interrupt();
    self->busy_in = 0;
    return PyErr_Occurred() || PyErr_CheckSignals() ? NULL : name_of(status);
}

static bool holds(const Py_buffer *buffer, int64_t count, int64_t bytes_each)
{
    if (count >= 0 && (bytes_each == 0 || count <= buffer->len / bytes_each))
        return true;
    PyErr_Format(PyExc_ValueError, "an array of %zd bytes is too short for %lld entries",
                 buffer->len, (long long)count);
    return false;
}

static bool holds_vectors(const solver_object *self, const Py_buffer *buffer, int64_t count)
{
    return holds(buffer, count, nestchol_get_report(self->solver)->n * (int64_t)sizeof(double));
}

/* The library checks what is in the arrays, but cannot know where they end. */
static bool view_matrix(nestchol_matrix *a, const Py_buffer arrays[3])
{
    a->offsets = arrays[0].buf;
    a->indices = arrays[1].buf;
    a->values = arrays[2].buf;
    if (!holds(&arrays[0], a->n + 1, a->offset_bits / 8))
        return false;
    const int64_t entries = a->offset_bits == 64 ? ((const int64_t *)a->offsets)[a->n]
                                                 : ((const int32_t *)a->offsets)[a->n];
    return holds(&arrays[1], entries, a->index_bits / 8) &&
           holds(&arrays[2], entries, sizeof(double));
}

static void release(Py_buffer *buffers, int count)
{
    for (int k = 0; k < count; k++)
        PyBuffer_Release(&buffers[k]);
}

/* ---- Methods; _core.pyi has their signatures ---- */

static PyObject *set_text(solver_object *self, PyObject *arguments)
{
    const char *name, *text;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "ss", &name, &text))
        return NULL;
    return name_of(nestchol_set(self->solver, name, text));
}

static PyObject *set_partition(solver_object *self, PyObject *arguments)
{
    Py_buffer part;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "y*", &part))
        return NULL;
    const nestchol_status status =
        nestchol_set_partition(self->solver, part.len / (int64_t)sizeof(int32_t), part.buf);
    PyBuffer_Release(&part);
    return name_of(status);
}

typedef nestchol_status column_setter(nestchol_solver *, int64_t, int64_t, const double *);

static PyObject *set_columns(solver_object *self, PyObject *arguments, column_setter *setter)
{
    Py_buffer values;
    Py_ssize_t count;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "y*n", &values, &count))
        return NULL;
    const int64_t rows = count > 0 ? values.len / (int64_t)sizeof(double) / count : 0;
    const nestchol_status status = setter(self->solver, rows, count, values.buf);
    PyBuffer_Release(&values);
    return name_of(status);
}

static PyObject *set_near_null_space(solver_object *self, PyObject *arguments)
{
    return set_columns(self, arguments, nestchol_set_near_null_space);
}

static PyObject *set_coordinates(solver_object *self, PyObject *arguments)
{
    return set_columns(self, arguments, nestchol_set_coordinates);
}

/* Analyse a matrix or, given a policy of reuse, update the one in hand. */
static PyObject *take_matrix(solver_object *self, PyObject *arguments)
{
    nestchol_matrix a = {0};
    Py_buffer arrays[3];
    Py_ssize_t n;
    int one_triangle, reuse = -1;
    if (!is_ready(self) ||
        !PyArg_ParseTuple(arguments, "(ny*y*y*iip)|i", &n, &arrays[0], &arrays[1], &arrays[2],
                          &a.offset_bits, &a.index_bits, &one_triangle, &reuse))
        return NULL;
    a.n = n;
    a.storage = one_triangle ? NESTCHOL_ONE_TRIANGLE : NESTCHOL_BOTH_TRIANGLES;
    PyObject *result = NULL;
    if (view_matrix(&a, arrays)) {
        begin_call(self);
        result = end_call(self, reuse < 0 ? nestchol_analyse(self->solver, &a)
                                          : nestchol_update(self->solver, &a, reuse));
    }
    release(arrays, 3);
    return result;
}

static PyObject *factor(solver_object *self, PyObject *Py_UNUSED(arguments))
{
    if (!is_ready(self))
        return NULL;
    begin_call(self);
    return end_call(self, nestchol_factor(self->solver));
}

/* An exception in the monitor cancels the solve, and waits in the thread's state for end_call. */
static int call_monitor(void *context, int64_t iteration, double residual)
{
    solver_object *self = context;
    PyEval_RestoreThread(self->thread);
    int stop = 1;
    if (!PyErr_Occurred()) {
        PyObject *answer =
            PyObject_CallFunction(self->monitor, "Ld", (long long)iteration, residual);
        stop = !answer || PyObject_IsTrue(answer);
        Py_XDECREF(answer);
    }
    self->thread = PyEval_SaveThread();
    return stop;
}

static PyObject *solve(solver_object *self, PyObject *arguments)
{
    Py_buffer vectors[2];
    Py_ssize_t count;
    int from_x;
    double tol;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "ny*w*pdO", &count, &vectors[0],
                                             &vectors[1], &from_x, &tol, &self->monitor))
        return NULL;
    PyObject *result = NULL;
    if (holds_vectors(self, &vectors[0], count) && holds_vectors(self, &vectors[1], count)) {
        double *x = vectors[1].buf;
        nestchol_set_monitor(self->solver, self->monitor == Py_None ? NULL : call_monitor, self);
        begin_call(self);
        result = end_call(
            self, nestchol_solve(self->solver, count, vectors[0].buf, from_x ? x : NULL, tol, x));
        nestchol_set_monitor(self->solver, NULL, NULL);
    }
    release(vectors, 2);
    return result;
}

static PyObject *apply(solver_object *self, PyObject *arguments)
{
    Py_buffer vectors[2];
    Py_ssize_t count;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "ny*w*", &count, &vectors[0], &vectors[1]))
        return NULL;
    PyObject *result = NULL;
    if (holds_vectors(self, &vectors[0], count) && holds_vectors(self, &vectors[1], count)) {
        begin_call(self);
        result =
            end_call(self, nestchol_apply(self->solver, count, vectors[0].buf, vectors[1].buf));
    }
    release(vectors, 2);
    return result;
}

static PyObject *report(solver_object *self, PyObject *detailed)
{
    const char *json;
    if (!is_ready(self))
        return NULL;
    if (nestchol_report_json(self->solver, detailed == Py_True, &json) != NESTCHOL_OK)
        return PyErr_NoMemory();
    return PyUnicode_FromString(json);
}

static PyObject *write_trace(solver_object *self, PyObject *arguments)
{
    const char *path;
    if (!is_ready(self) || !PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    begin_call(self);
    return end_call(self, nestchol_write_trace(self->solver, path));
}

static PyObject *cancel(solver_object *self, PyObject *Py_UNUSED(arguments))
{
    nestchol_cancel(self->solver);
    Py_RETURN_NONE;
}

static PyObject *close_solver(solver_object *self, PyObject *Py_UNUSED(arguments))
{
    if (self->solver && !is_ready(self))
        return NULL;
    nestchol_destroy(self->solver);
    self->solver = NULL;
    Py_RETURN_NONE;
}

/* Refused during a call, whose end must undo what its beginning did. */
static PyObject *set_interruptible(solver_object *self, PyObject *flag)
{
    if (!is_ready(self))
        return NULL;
    self->interruptible = flag == Py_True;
    Py_RETURN_NONE;
}

/* ---- The type ---- */

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    solver_object *self = (solver_object *)PyType_GenericNew(type, arguments, keywords);
    if (self && nestchol_create(&self->solver) != NESTCHOL_OK) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    return (PyObject *)self;
}

static void destroy(PyObject *self)
{
    nestchol_destroy(((solver_object *)self)->solver);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef methods[] = {
    {"set", (PyCFunction)set_text, METH_VARARGS, NULL},
    {"set_partition", (PyCFunction)set_partition, METH_VARARGS, NULL},
    {"set_near_null_space", (PyCFunction)set_near_null_space, METH_VARARGS, NULL},
    {"set_coordinates", (PyCFunction)set_coordinates, METH_VARARGS, NULL},
    {"set_interruptible", (PyCFunction)set_interruptible, METH_O, NULL},
    {"take_matrix", (PyCFunction)take_matrix, METH_VARARGS, NULL},
    {"factor", (PyCFunction)factor, METH_NOARGS, NULL},
    {"solve", (PyCFunction)solve, METH_VARARGS, NULL},
    {"apply", (PyCFunction)apply, METH_VARARGS, NULL},
    {"report", (PyCFunction)report, METH_O, NULL},
    {"write_trace", (PyCFunction)write_trace, METH_VARARGS, NULL},
    {"cancel", (PyCFunction)cancel, METH_NOARGS, NULL},
    {"close", (PyCFunction)close_solver, METH_NOARGS, NULL},
    {0},
};

static PyTypeObject solver_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "nestchol._core.Solver",
    .tp_basicsize = sizeof(solver_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = create,
    .tp_dealloc = destroy,
    .tp_methods = methods,
};

/* ---- The module ---- */

static PyObject *message(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    /* A quoted value may have been cut in the middle of a character. */
    const char *text = nestchol_message();
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *option_at(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    const nestchol_option *option = nestchol_option_at(index);
    if (!option)
        Py_RETURN_NONE;
    return Py_BuildValue("siszdds", option->name, (int)option->kind, option->fallback,
                         option->choices, option->least, option->most, option->help);
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef functions[] = {
        {"message", message, METH_NOARGS, NULL},
        {"option_at", option_at, METH_VARARGS, NULL},
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nestchol._core",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, &solver_type) ||
                   PyModule_AddStringConstant(module, "VERSION", nestchol_version())))
        Py_CLEAR(module);
    return module;
}
