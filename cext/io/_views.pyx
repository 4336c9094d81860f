"""What walking a Doc does most often: making views, and reading their attributes."""

cimport cython
from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject, PyTypeObject

cdef tuple NO_ARGUMENTS = ()


@cython.auto_pickle(False)
cdef class Row:
    cdef readonly object _part
    cdef readonly Py_ssize_t _row
    cdef object store

    def __init__(self, part, Py_ssize_t row):
        self._part, self._row, self.store = part, row, part.store


cdef inline Row new_view(kind, part, store, Py_ssize_t row):
    cdef Row view = (<PyTypeObject*>kind).tp_new(kind, <PyObject*>NO_ARGUMENTS, NULL)
    view._part, view._row, view.store = part, row, store
    return view


cdef checked(kind):
    if not issubclass(kind, Row):
        raise TypeError(f"{kind} is not a view")
    return kind


def each_view(kind, part, Py_ssize_t start, Py_ssize_t stop):
    cdef Py_ssize_t row
    kind, store = checked(kind), part.store
    for row in range(start, stop):
        yield new_view(kind, part, store, row)


def views(kind, part, start, stop):
    return list(each_view(kind, part, start, stop))


cdef class Cell:
    cdef str kind, column, key

    def __init__(self, str kind, str column=""):
        self.kind, self.column = kind, column

    def __set_name__(self, owner, name):
        self.key = f"{owner.table} {self.kind} {self.column or name}"

    def __class_getitem__(cls, value_type):
        return cls

    @cython.boundscheck(True)
    cdef read(self, Row view):
        cdef PyObject* found = PyDict_GetItem(view.store, self.key)
        cdef list values = <object>found if found else view.store[self.key]
        return None if values is None else values[view._row]

    def __get__(self, view, owner):
        if view is None:
            return self
        value = self.read(view)
        return None if type(value) is str and not value else value


cdef class Flag(Cell):
    def __init__(self):
        Cell.__init__(self, "ints")

    def __get__(self, view, owner):
        if view is None:
            return self
        value = self.read(view)
        return None if value is None else bool(value)


cdef class Pointer(Cell):
    cdef object find_target, target

    def __init__(self, find_target):
        Cell.__init__(self, "ints")
        self.find_target = find_target

    def __get__(self, view, owner):
        if view is None:
            return self
        row = self.read(view)
        if row is None or row < 0:
            return None
        if self.target is None:
            self.target = checked(self.find_target())
        return new_view(self.target, (<Row>view)._part, (<Row>view).store, row)
