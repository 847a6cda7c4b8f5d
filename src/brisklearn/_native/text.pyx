"""Glue for the text kernels. Strings are read in place, in the form that the interpreter holds them."""

import numpy as np

from cpython.unicode cimport (
    PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GetLength, PyUnicode_KIND, PyUnicode_Substring
)
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libcpp.memory cimport unique_ptr
from libcpp.vector cimport vector

from .core cimport Buffer, Call, Context, Index, Matrix, Span, read_matrix, read_span, to_numpy, write_span


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)


cdef extern from "text/count.hpp" namespace "brisk::text" nogil:
    const uint8_t spoiler

    cpdef enum class Flag "brisk::text::Letter::Flag"(uint8_t):
        known
        irregular
        space
        dependent
        mark
        joins_back
        joins_forward

    cpdef enum class Grams:
        words
        characters
        characters_within_words

    cdef struct Text:
        const void* data
        Index size
        uint8_t width
        bint is_ascii

    cdef cppclass Alphabet:
        Alphabet()
        Alphabet(Span[const uint8_t]) except +

    cdef struct Stretch:
        Index text
        Index begin
        Index end

    cdef cppclass Survey:
        vector[uint32_t] unknown
        vector[Stretch] irregular

    cdef cppclass TermTable:
        pass

    cdef cppclass TextSpan "brisk::Span<const brisk::text::Text>":
        TextSpan()
        TextSpan(const Text*, Index)

    cdef cppclass Documents:
        TextSpan texts
        Span[const int64_t] starts
        Alphabet alphabet

    cdef cppclass _Analysis "brisk::text::Analysis":
        Grams grams
        Index least_n
        Index most_n
        Index shortest_word
        bint has_spoilers
        Span[const uint32_t] paired_scripts
        const TermTable* stop_words

    cdef cppclass _Rows "brisk::text::Rows":
        _Rows(int) except +

    cdef cppclass _Numbering "brisk::text::Numbering":
        pass

    cdef cppclass _Vocabulary "brisk::text::Vocabulary"(_Numbering):
        _Vocabulary(Span[const uint8_t], Span[const int64_t]) except +
        const TermTable& table()

    cdef cppclass _FeatureHash "brisk::text::FeatureHash"(_Numbering):
        _FeatureHash(Index, bint) except +

    void require_term_list(Span[const uint8_t], Span[const int64_t]) except +
    Survey _survey "brisk::text::survey"(Context&, vector[Text]&, Alphabet) except +
    void _count_terms "brisk::text::count_terms"(Context&, Documents&, _Analysis&, _Numbering&, _Rows*) except +


cdef extern from "text/census.hpp" namespace "brisk::text" nogil:
    cdef cppclass Lexicon:
        Buffer[uint8_t] bytes
        Buffer[int64_t] starts
        Buffer[int64_t] documents
        Buffer[int64_t] occurrences

    cdef cppclass _Census "brisk::text::Census"(_Numbering):
        _Census(int) except +
        void resume(Span[const uint8_t], Span[const int64_t], Span[const int64_t], Span[const int64_t]) except +
        Lexicon conclude(Context&, Index) except +
        void renumber(Context&, Span[const int32_t], _Rows&) except +


cdef extern from "text/assemble.hpp" namespace "brisk::text" nogil:
    cdef enum class Norm:
        none
        l1
        l2

    cdef cppclass Weighting:
        bint binary
        bint sublinear
        bint per_length
        Span[const double] idf
        Norm norm

    Buffer[int64_t] row_starts(_Rows&) except +
    void _assemble "brisk::text::assemble"[T](
        Context&, _Rows&, Index, Weighting&, Buffer[int64_t]&, Span[int32_t], Span[T]
    ) except +
    void _weigh "brisk::text::weigh"[T](Context&, const Matrix&, Weighting&, Span[int32_t], Span[T]) except +
    Buffer[int64_t] _document_frequencies "brisk::text::document_frequencies"(Context&, const Matrix&) except +
    Buffer[int64_t] _document_frequencies "brisk::text::document_frequencies"(_Rows&, Index) except +


SPOILER = spoiler

# What Python spends on a string beside its characters, in bytes.
cdef Index STRING_OVERHEAD = 64


def take(documents, Index least_count, Index least_size):
    cdef list taken = []
    cdef Index size = 0
    for document in documents:
        if isinstance(document, str):
            size += PyUnicode_GetLength(document)
        elif isinstance(document, bytes):
            size += len(document)
        elif isinstance(document, (list, tuple, np.ndarray)):
            document = tuple(document)  # a generator may refill the same list
            size += len(document) * STRING_OVERHEAD
        taken.append(document)
        size += STRING_OVERHEAD
        if size >= least_size and len(taken) >= least_count:
            break
    return taken


def count_strings(list values not None):
    cdef Index count = 0
    for value in values:
        count += isinstance(value, str)
    return count


def join_lists(list lists not None):
    cdef list joined = []
    cdef vector[int64_t] starts
    starts.push_back(0)
    for items in lists:
        joined.extend(items)
        starts.push_back(len(joined))
    return joined, to_numpy(starts)


cdef Text view(string) except *:
    cdef Text text
    text.size = PyUnicode_GetLength(string)  # first, since it rejects other types
    text.data = PyUnicode_DATA(string)
    text.width = PyUnicode_KIND(string)
    text.is_ascii = PyUnicode_IS_ASCII(string)
    return text


cdef class Texts:
    cdef list strings
    cdef vector[Text] views
    cdef Survey found

    def __cinit__(self, list strings not None):
        self.strings = strings
        self.views.reserve(len(strings))
        for string in strings:
            self.views.push_back(view(string))

    def survey(self, Call call not None, alphabet):
        cdef Alphabet letters = Alphabet(read_span[uint8_t](alphabet))
        with nogil:
            self.found = _survey(call.context[0], self.views, letters)
        return self.found.unknown

    def fold_irregular(self, fold):
        cdef vector[Stretch] stretches
        stretches.swap(self.found.irregular)
        cdef dict folded = {}
        cdef list pieces = []
        cdef Index done = 0
        cdef Stretch stretch
        cdef size_t i
        for i in range(stretches.size()):
            stretch = stretches[i]
            string = self.strings[stretch.text]
            word = PyUnicode_Substring(string, stretch.begin, stretch.end)
            replacement = folded.get(word)
            if replacement is None:
                replacement = folded[word] = fold(word)
            pieces.append(PyUnicode_Substring(string, done, stretch.begin))
            pieces.append(replacement)
            done = stretch.end
            if i + 1 == stretches.size() or stretches[i + 1].text != stretch.text:
                pieces.append(PyUnicode_Substring(string, done, self.views[stretch.text].size))
                string = self.strings[stretch.text] = "".join(pieces)
                self.views[stretch.text] = view(string)
                pieces, done = [], 0
        return list(folded.values())


cdef class Numbering:
    cdef unique_ptr[_Numbering] native


cdef class Vocabulary(Numbering):
    def __init__(self, text, starts):
        self.native.reset(new _Vocabulary(read_span[uint8_t](text), read_span[int64_t](starts)))


cdef class FeatureHash(Numbering):
    def __init__(self, Index columns, bint alternate_sign):
        self.native.reset(new _FeatureHash(columns, alternate_sign))


cdef class Census(Numbering):
    cdef _Census* census

    def __init__(self, Call call not None):
        self.census = new _Census(call.context.threads())
        self.native.reset(self.census)

    def resume(self, text, starts, documents, occurrences):
        self.census.resume(
            read_span[uint8_t](text),
            read_span[int64_t](starts),
            read_span[int64_t](documents),
            read_span[int64_t](occurrences),
        )

    def conclude(self, Call call not None, Index least_documents):
        cdef Lexicon found
        with nogil:
            found = self.census.conclude(call.context[0], least_documents)
        return to_numpy(found.bytes), to_numpy(found.starts), to_numpy(found.documents), to_numpy(found.occurrences)

    def renumber(self, Call call not None, columns, Rows rows not None):
        cdef Span[const int32_t] column_of = read_span[int32_t](columns)
        with nogil:
            self.census.renumber(call.context[0], column_of, rows.native.get()[0])


cdef class Analysis:
    cdef _Analysis native
    cdef object owners

    def __init__(
        self, Grams grams, ngram_range, Index shortest_word, bint has_spoilers, paired_scripts, Vocabulary stop_words
    ):
        self.owners = paired_scripts, stop_words
        self.native.grams = grams
        self.native.least_n, self.native.most_n = ngram_range
        self.native.shortest_word = shortest_word
        self.native.has_spoilers = has_spoilers
        self.native.paired_scripts = read_span[uint32_t](paired_scripts)
        if stop_words is not None:
            self.native.stop_words = &(<_Vocabulary*>stop_words.native.get()).table()


cdef Weighting read_weighting(options) except *:
    cdef Weighting weighting
    weighting.binary = options.binary
    weighting.sublinear = options.sublinear
    weighting.per_length = options.per_length
    weighting.idf = read_span[double](options.idf)
    weighting.norm = Norm.none if options.norm is None else Norm.l1 if options.norm == "l1" else Norm.l2
    return weighting


cdef class Rows:
    cdef unique_ptr[_Rows] native

    def __cinit__(self, Call call not None):
        self.native.reset(new _Rows(call.context.threads()))

    def document_frequencies(self, Index width):
        cdef Buffer[int64_t] frequencies = _document_frequencies(self.native.get()[0], width)
        return to_numpy(frequencies)

    def assemble(self, Call call not None, Index width, options, dtype):
        cdef _Rows* rows = self.native.get()
        cdef Weighting weighting = read_weighting(options)
        cdef Buffer[int64_t] starts = row_starts(rows[0])
        columns = np.empty(starts.data()[starts.size() - 1], np.int32)
        values = np.empty(len(columns), dtype)
        cdef Span[int32_t] indices = write_span[int32_t](columns)
        cdef Span[float] out32
        cdef Span[double] out64
        cdef Span[int64_t] whole
        if values.dtype == np.float32:
            out32 = write_span[float](values)
            with nogil:
                _assemble(call.context[0], rows[0], width, weighting, starts, indices, out32)
        elif values.dtype == np.float64:
            out64 = write_span[double](values)
            with nogil:
                _assemble(call.context[0], rows[0], width, weighting, starts, indices, out64)
        else:
            whole = write_span[int64_t](values)
            with nogil:
                _assemble(call.context[0], rows[0], width, weighting, starts, indices, whole)
        return values, columns, to_numpy(starts)


def expect_documents(Call call not None, Index count):
    call.context.progress.total.store(count)


def count_terms(
    Call call not None,
    Texts texts not None,
    starts,
    alphabet,
    Analysis analysis not None,
    Numbering numbering not None,
    Rows rows,
):
    cdef Documents documents
    documents.texts = TextSpan(texts.views.data(), texts.views.size())
    documents.starts = read_span[int64_t](starts)
    documents.alphabet = Alphabet(read_span[uint8_t](alphabet))
    cdef _Rows* kept = NULL
    if rows is not None:
        kept = rows.native.get()
    with nogil:
        _count_terms(call.context[0], documents, analysis.native, numbering.native.get()[0], kept)


def weigh(Call call not None, counts, options, out):
    cdef Matrix x = read_matrix(counts)
    cdef Weighting weighting = read_weighting(options)
    columns = np.empty(counts.indptr[-1], np.int32)
    cdef Span[int32_t] indices = write_span[int32_t](columns)
    cdef Span[float] out32
    cdef Span[double] out64
    if out.dtype == np.float32:
        out32 = write_span[float](out)
        with nogil:
            _weigh(call.context[0], x, weighting, indices, out32)
    else:
        out64 = write_span[double](out)
        with nogil:
            _weigh(call.context[0], x, weighting, indices, out64)
    return columns


def document_frequencies(Call call not None, counts):
    cdef Matrix x = read_matrix(counts)
    cdef Buffer[int64_t] frequencies
    with nogil:
        frequencies = _document_frequencies(call.context[0], x)
    return to_numpy(frequencies)


def decode_terms(text, starts):
    cdef Span[const uint8_t] data = read_span[uint8_t](text)
    cdef Span[const int64_t] edges = read_span[int64_t](starts)
    require_term_list(data, edges)
    cdef const char* utf8 = <const char*>data.data()
    cdef const int64_t* at = edges.data()
    cdef Index i
    return [PyUnicode_DecodeUTF8(utf8 + at[i], at[i + 1] - at[i], "surrogatepass") for i in range(edges.size() - 1)]
