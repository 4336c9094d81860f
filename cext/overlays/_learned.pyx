"""The step of a learned stage: frame its instances, guess, let each overlay revise, decide and write."""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memmove
from mbsp.kernels.cascade._block cimport Block, Cells, Step, resize
from mbsp.kernels.cascade._framing cimport Framer
from mbsp.kernels.cascade._passes cimport Passes
from mbsp.kernels.cascade._votes cimport FLOOR
from mbsp.kernels.overlays._overlay cimport Chooser, Overlay


@cython.final
cdef class LearnedStep(Step):
    cdef Chooser chooser
    cdef Framer first, last  # A framer has one list of labels, so an overlay that adds labels gets its own.
    cdef Passes passes
    cdef list overlays
    cdef PyObject** pointers
    cdef Py_ssize_t n_overlays

    def __init__(self, Block block not None, make_framer, labeler, overlays, Chooser chooser not None):
        cdef Overlay kernel
        Step.__init__(self, block)
        self.chooser, self.overlays = chooser, []
        self.first = self.last = labelling(make_framer(block), labeler.labels)
        self.passes = Passes(self.first, labeler)
        self.pointers = <PyObject**>block.zeros(len(overlays), sizeof(PyObject*))
        for overlay in overlays:
            if len(overlay.labels) < self.last.labels.size:
                raise ValueError("an overlay does not keep its stage's labels")
            if len(overlay.labels) > self.last.labels.size:
                self.last = labelling(make_framer(block), overlay.labels)
            kernel = overlay.compile(self.last)
            self.overlays.append(kernel)
            self.pointers[self.n_overlays] = <PyObject*>kernel
            self.n_overlays += 1

    cdef int run(self) except -1 nogil:
        cdef PyObject* holder = <PyObject*>self.first
        cdef Py_ssize_t i
        self.frame(self.first)
        self.passes.guess()
        for i in range(self.n_overlays):
            holder = self.hand_over(<Framer>holder, (<Overlay>self.pointers[i]).framer)
            (<Overlay>self.pointers[i]).findings.size = 0
            (<Overlay>self.pointers[i]).revise()
        self.last.decide()
        self.last.apply()
        for i in range(self.n_overlays):
            (<Overlay>self.pointers[i]).apply()
        return 0

    cdef int frame(self, Framer framer) except -1 nogil:
        self.chooser.choose(framer)
        return framer.frame(True)

    cdef PyObject* hand_over(self, Framer old, Framer new) except NULL nogil:
        """Give a framer the instances and guesses of another. Its further labels start out ruled out."""
        cdef Py_ssize_t row, label
        if old is new:
            return <PyObject*>new
        self.frame(new)
        cdef Py_ssize_t narrow = old.labels.size, wide = new.labels.size
        cdef float* scores = <float*>resize(new.scores, new.size * wide)
        for row in range(new.size - 1, -1, -1):  # Framers share their scores, so the rows move apart in place.
            memmove(scores + row * wide, scores + row * narrow, narrow * sizeof(float))
            for label in range(narrow, wide):
                scores[row * wide + label] = FLOOR
        memcpy(resize(new.best, new.size), old.best.values, new.size * sizeof(int32_t))
        memcpy(resize(new.second, new.size), old.second.values, new.size * sizeof(int32_t))
        memcpy(resize(new.confidence, new.size), old.confidence.values, new.size * sizeof(float))
        new.earlier.values = new.best.values
        return <PyObject*>new


cdef Framer labelling(Framer framer, labels):
    """It writes only those columns of its own that some window will ask for."""
    framer.set_labels(labels)
    for address in framer.own.values():
        (<Cells*><size_t>address).unread = True
    return framer
