"""The default token rule, in many scripts."""

import sys
import unicodedata
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from brisklearn.feature_extraction.text._folding import ACCENT_STRIPPERS, Folding
from brisklearn.feature_extraction.text._words import SKLEARN_PATTERN, characters_that_may_combine, is_mark
from brisklearn.reference import text as reference
from tests.text.corpora import AWKWARD, CORPORA, assert_same_matrix

CHINESE = ["我今天早上在学校图书馆看书，下午去公园散步。", "这家餐厅的菜非常好吃，服务也很周到。"]
JAPANESE = ["私は毎朝コーヒーを飲みながら新聞を読みます。", "明日は東京で友達と会う予定です。"]


def terms(text, **options):
    return list(CountVectorizer(**options).fit([text]).vocabulary_)


def assert_counts_what_its_analyzer_gives(model, documents):
    X, names, analyze = model.fit_transform(documents), model.get_feature_names_out(), model.build_analyzer()
    for i, document in enumerate(documents):
        row = slice(X.indptr[i], X.indptr[i + 1])
        assert dict(zip(names[X.indices[row]], X.data[row], strict=True)) == Counter(analyze(document))


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore:The vocabulary is made of whole clauses")
@given(CORPORA, st.sampled_from(["word", "char"]), st.sampled_from(["standard", "textbook"]))
def test_the_default_agrees_with_the_reference(documents, analyzer, weighting):
    options = {"analyzer": analyzer, "ngram_range": (1, 2), "weighting": weighting}
    names, expected = reference.tfidf(documents, **options)
    model = TfidfVectorizer(**options)
    assert_same_matrix(model.fit_transform(documents), expected)
    assert model.get_feature_names_out().tolist() == names


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=100)
@given(
    CORPORA,
    st.fixed_dictionaries(
        {
            "analyzer": st.sampled_from(["word", "word", "char", "char_wb"]),
            "token_pattern": st.sampled_from(["auto", "auto", r"\b[^\W\d]{3,}\b", r"\w+|\S"]),
            "tokenizer": st.sampled_from([None, None, str.split]),
            "preprocessor": st.sampled_from([None, None, str.upper]),
            "lowercase": st.booleans(),
            "strip_accents": st.sampled_from([None, "ascii", "unicode"]),
            "cjk_bigrams": st.booleans(),
            "ngram_range": st.sampled_from([(1, 1), (1, 2)]),
        }
    ),
)
def test_the_kernels_count_what_build_analyzer_gives(documents, options):
    assert_counts_what_its_analyzer_gives(CountVectorizer(**options), documents)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"strip_accents": "unicode"}, {"analyzer": "char", "ngram_range": (2, 2)}])
def test_every_pair_of_awkward_characters_is_folded_as_python_folds_it(options):
    documents = [f"{base}{a}{b}z" for base in ("e", "न") for a in AWKWARD for b in AWKWARD]
    assert_counts_what_its_analyzer_gives(CountVectorizer(**options), documents)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_a_long_document_may_need_folding_in_every_word(analyzer):
    documents = ["ΟΔΟΣ\nনি\u09dfে  cafe\u0301\t\u0301Σ " * 1500 + "END", "plain", "ΟΔΟΣ"]
    assert_counts_what_its_analyzer_gives(CountVectorizer(analyzer=analyzer), documents)


@pytest.mark.parametrize("strip_accents", [None, *ACCENT_STRIPPERS.values()])
def test_a_folded_character_folds_to_itself(strip_accents):
    changeable = [c for c in map(chr, range(0x30000)) if c != c.lower() or unicodedata.decomposition(c)]
    text = " ".join([*changeable, "한국어"])
    for lowercase, compose in product([False, True], repeat=2):
        fold = Folding(lowercase, strip_accents, compose).fold
        assert [c for c in set(fold(text)) if fold(c) != c] == []


def test_every_decomposed_character_is_composed_again():
    letters = [c for c in map(chr, range(0x30000)) if not unicodedata.is_normalized("NFD", c)]
    model = HashingVectorizer(analyzer="char", lowercase=False)
    assert_same_matrix(model.transform([unicodedata.normalize("NFD", c) for c in letters]), model.transform(letters))


def test_no_mark_or_composition_lies_outside_the_parts_of_unicode_that_are_searched():
    others = set(map(chr, range(sys.maxunicode + 1))).difference(characters_that_may_combine())
    assert not any(is_mark(c) or " " in unicodedata.decomposition(c) for c in others)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("नमस्ते दुनिया", ["दुनिया", "नमस्ते"]),
        ("İzmir", ["i\u0307zmir"]),
        ("caf\xe9 cafe\u0301 CAFE\u0301", ["caf\xe9"]),
        ("வணக்கம் உலகம்", ["உலகம்", "வணக்கம்"]),
        ("שָׁלוֹם", ["שָׁלוֹם"]),
        ("ΟΔΟΣ οδος", ["οδος"]),
        ("한국어 " + unicodedata.normalize("NFD", "한국어"), ["한국어"]),
        ("❤\ufe0flove love", ["love"]),
    ],
)
def test_a_word_keeps_its_marks_and_has_one_spelling(text, words):
    assert terms(text) == words


def test_the_tokenizer_keeps_marks_from_every_plane():
    words = ["नमस्ते", "\U00011013\U00011038\U0001102b", "葛\U000e0100城"]
    tokenize = CountVectorizer().build_tokenizer()
    assert [tokenize(f"{word}!") for word in words] == [[word] for word in words]


def test_the_pattern_of_scikit_learn_cuts_at_marks():
    assert terms("नमस्ते İzmir cafe\u0301", token_pattern=SKLEARN_PATTERN) == ["cafe", "zmir", "नमस"]


def test_decomposed_stop_words_tokens_and_vocabularies_match_composed_text():
    assert terms("caf\xe9 noir", stop_words=["cafe\u0301"]) == ["noir"]
    assert terms(["caf\xe9", "cafe\u0301"]) == ["caf\xe9"]
    model = CountVectorizer(vocabulary=["cafe\u0301"])
    assert model.transform(["caf\xe9 cafe\u0301"]).sum() == 2
    assert model.vocabulary_ == {"cafe\u0301": 0}


@pytest.mark.parametrize("strip_accents", ["ascii", "unicode"])
def test_stripping_leaves_no_capitals(strip_accents):
    assert terms("Acme™ №5 𝐁𝐨𝐥𝐝", strip_accents=strip_accents) == ["acmetm", "bold", "no5"]


def test_cjk_bigrams_pairs_han_and_kana_and_keeps_other_words():
    found = CountVectorizer(cjk_bigrams=True).build_analyzer()("我买了iPhone手机，好! 3个 東京タワー")
    assert found == ["我买", "买了", "iphone", "手机", "好", "个", "東京", "京タ", "タワ", "ワー"]
    assert terms("我买了iPhone手机，好! 3个 東京タワー", cjk_bigrams=True) == sorted(found)


@pytest.mark.parametrize("documents", [CHINESE, JAPANESE, ["我爱北京天安门"]])
def test_a_vocabulary_of_clauses_is_warned_of(documents):
    with pytest.warns(UserWarning, match="no spaces between words.*cjk_bigrams"):
        TfidfVectorizer().fit(documents)
    for remedy in {"cjk_bigrams": True}, {"analyzer": "char", "ngram_range": (5, 6)}:
        TfidfVectorizer(**remedy).fit(documents)


@pytest.mark.parametrize(
    "text",
    [
        "我 今天 早上 在 学校 图书馆 看书 中华人民共和国",
        "私 は インターネット で コンピューター を 買い まし た",
        "안녕하십니까 대한민국에서는 반갑습니다",
        "one two three four five six seven eight nine ten eleven twelve 我今天早上在学校",
    ],
)
def test_text_that_is_split_by_spaces_gets_no_warning(text):
    assert terms(text)


def test_clauses_are_noticed_among_many_more_words_of_another_script():
    words = [f"word{i}" for i in range(60)]
    with pytest.warns(UserWarning, match="cjk_bigrams=True"):
        terms(" ".join([*words, *("我今天早上在学校图书馆看" + last for last in "书报画戏")]))
