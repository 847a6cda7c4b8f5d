// The weights are cut into bands of visible units. A thread keeps its bands, and those units' values,
// from step to step, so that only the hidden units' sums and values pass between caches.
#include "nets/rbm.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/denormals.hpp"
#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "linalg/padded_matrix.hpp"
#include "linalg/product.hpp"
#include "nets/activation.hpp"
#include "nets/columns.hpp"
#include "nets/noise.hpp"

namespace brisk::nets {
namespace {

// Each band has its own sums for the hidden units. Adding them up is repaid by this many units.
constexpr Index least_band_units = 128;
constexpr Index most_bands = 64;

// The five products of a step, at two vector multiply-adds a cycle.
constexpr double nanoseconds_a_vector = 5 * 0.15;

// Threads meet three times a step. A share that is shorter than this does not repay that.
constexpr double least_nanoseconds_a_thread = 20'000;

// A power of two, which the usual numbers of threads share evenly.
Chunks cut_into_bands(Index units) {
    const Index most = std::clamp<Index>(units / least_band_units, 1, most_bands);
    return {units, 1, Index{1} << (bit_width(most) - 1)};
}

template <class T>
Batch<T> sample(Batch<T> probabilities, Batch<T> noise) {
    return xsimd::select(noise < probabilities, Batch<T>(1), Batch<T>(0));
}

template <class T>
PaddedMatrix<T> padded_copy(Dense<T> source) {
    PaddedMatrix<T> copy = PaddedMatrix<T>::staggered(source.rows, source.cols);
    copy_rows(source, Range{0, source.rows}, copy.view());
    return copy;
}

template <class T>
struct Band {
    Range units;
    PaddedMatrix<T> weights, biases;
    PaddedMatrix<T> fantasies;  // a column for each chain, so that the weights need no transpose
    PaddedMatrix<T> visible;    // the chains' rows, and then the samples'
    PaddedMatrix<T> sums;       // its terms of v W, for the same rows
};

template <class T>
class Machine {
  public:
    Machine(Dense<T> weights, Span<T> visible_biases, Span<T> hidden_biases, Dense<T> chains, Index batch)
        : chain_count_(chains.rows), batch_(batch),
          hidden_biases_(padded_copy(row_major(hidden_biases.data(), 1, weights.cols))),
          chains_(padded_copy(chains.transposed())),
          hidden_(PaddedMatrix<T>::staggered(chains.rows + batch, weights.cols)), drawn_(chains.rows, weights.cols) {
        const Chunks cuts = cut_into_bands(weights.rows);
        for (Index k = 0; k < cuts.size(); ++k) {
            const Range units = cuts[k];
            bands_.push_back({units, padded_copy(weights.row_slice(units)),
                              padded_copy(row_major(&visible_biases[units.begin], 1, units.size())),
                              PaddedMatrix<T>(units.size(), chains.rows),
                              PaddedMatrix<T>::staggered(hidden_.rows(), units.size()),
                              PaddedMatrix<T>::staggered(hidden_.rows(), weights.cols)});
        }
    }

    // One step on the dense rows `x`. Returns false if it met NaN or infinity.
    bool step(Context& context, const Matrix& x, double rate, std::uint64_t seed, Index threads) {
        // A short batch moves the weights less, and so do the chains that balance it.
        const double up = rate / static_cast<double>(batch_);
        const Factors factors{static_cast<T>(up),
                              static_cast<T>(-up * static_cast<double>(x.rows()) / static_cast<double>(chain_count_))};
        std::atomic<bool> finite{true};
        for_each_band(context, threads, [&](Band<T>& band) {
            sample_visible(band, seed);
            sum_for_hidden(band, x);
        });
        parallel_for(context, Chunks(hidden_.cols(), panel_width<T>, threads, cache_line / sizeof(T)),
                     [&](Range units, int) {
                         const FlushDenormals flush;
                         if (!settle_hidden(units, x.rows(), factors, seed + 1)) finite = false;
                     });
        for_each_band(context, threads, [&](Band<T>& band) { learn(band, x.rows(), factors); });
        return finite;
    }

    void save(Dense<T> weights, Span<T> visible_biases, Span<T> hidden_biases, Dense<T> chains) const {
        for (const Band<T>& band : bands_) {
            copy_rows(band.weights.view(), Range{0, band.units.size()}, weights.row_slice(band.units));
            std::copy_n(band.biases.row(0), band.units.size(), &visible_biases[band.units.begin]);
        }
        std::copy_n(hidden_biases_.row(0), hidden_biases.size(), hidden_biases.data());
        copy_rows(chains_.view().transposed(), Range{0, chain_count_}, chains);
    }

  private:
    // What one sample, and one chain, counts for in a step.
    struct Factors {
        T sample, chain;
    };

    template <class Body>
    void for_each_band(Context& context, Index threads, Body body) {
        parallel_for(context, Chunks(static_cast<Index>(bands_.size()), 1, threads), [&](Range share, int) {
            for (Index k = share.begin; k < share.end; ++k) {
                context.check_interrupt();
                const FlushDenormals flush;
                body(bands_[k]);
            }
        });
    }

    void sample_visible(Band<T>& band, std::uint64_t seed) const {
        multiply(band.weights.view(), in_place(chains_.view()), band.fantasies.view());
        const Noise noise(seed, band.units.begin);
        for (Index i = 0; i < band.units.size(); ++i) {
            T* row = band.fantasies.row(i);
            for (Index j = 0; j < chain_count_; j += lanes<T>) {
                const Batch<T> probabilities = logistic<T>(load(row + j) + band.biases(0, i));
                store(row + j, sample<T>(probabilities, noise.at<T>(i * chain_count_ + j)));
            }
        }
        copy_rows(band.fantasies.view().transposed(), Range{0, chain_count_}, band.visible.view());
    }

    void sum_for_hidden(Band<T>& band, const Matrix& x) const {
        const Dense<T> visible = band.visible.view().row_slice({0, chain_count_ + x.rows()});
        copy_rows(columns_of(x, band.units), Range{0, x.rows()}, visible.row_slice({chain_count_, visible.rows}));
        multiply(visible, in_place(band.weights.view()), band.sums.view());
    }

    // Finds some hidden units' probabilities, moves the chains on, and then scales the probabilities
    // by their factors, which makes their sums the changes of the biases.
    bool settle_hidden(Range units, Index samples, Factors factors, std::uint64_t seed) {
        const Dense<T> values = hidden_.view().row_slice({0, chain_count_ + samples}).col_slice(units);
        for (Index i = 0; i < values.rows; ++i) {
            for (Index j = 0; j < values.cols; j += lanes<T>) {
                Batch<T> sum(0);
                for (const Band<T>& band : bands_) sum += load(band.sums.row(i) + units.begin + j);
                store(values.row(i) + j, sum);
            }
        }
        T* const biases = hidden_biases_.row(0) + units.begin;
        const bool finite = activate(Activation::logistic, biases, values);
        for (Index i = 0; i < values.rows; ++i) {
            const Noise noise(seed, i);
            const bool is_chain = i < chain_count_;
            for (Index j = 0; j < values.cols; j += lanes<T>) {
                const Batch<T> probabilities = within_row(load(values.row(i) + j), j, values.cols, 0);
                if (is_chain)
                    store(drawn_.row(i) + units.begin + j, sample<T>(probabilities, noise.at<T>(units.begin + j)));
                const Batch<T> term = probabilities * (is_chain ? factors.chain : factors.sample);
                store(values.row(i) + j, term);
                store(biases + j, load(biases + j) + term);
            }
        }
        copy_rows(drawn_.view().transposed(), units, chains_.view().row_slice(units));
        return finite;
    }

    void learn(Band<T>& band, Index samples, Factors factors) const {
        const Range rows{0, chain_count_ + samples};
        const Dense<const T> visible = band.visible.view().row_slice(rows);
        multiply(visible.transposed(), in_place(hidden_.view().row_slice(rows)), band.weights.view(), Update::add);
        for (Index j = 0; j < visible.cols; j += lanes<T>) {
            Batch<T> change(0);
            for (Index i = 0; i < visible.rows; ++i)
                change += load(visible.row(i) + j) * (i < chain_count_ ? factors.chain : factors.sample);
            store(band.biases.row(0) + j, load(band.biases.row(0) + j) + change);
        }
    }

    Index chain_count_, batch_;
    std::vector<Band<T>> bands_;
    PaddedMatrix<T> hidden_biases_;
    PaddedMatrix<T> chains_;  // their hidden units, with a column for each chain
    PaddedMatrix<T> hidden_;  // the chains' rows, and then the samples'
    PaddedMatrix<T> drawn_;   // `chains_` before it is transposed
};

template <class T>
void fit(Context& context, const Matrix& x, const RbmOptions& options, Span<T> flat_weights, Span<T> visible_biases,
         Span<T> hidden_biases, Span<T> flat_chains) {
    const Index hidden = hidden_biases.size();
    require(hidden > 0 && x.rows() > 0 && visible_biases.size() == x.cols() &&
                flat_weights.size() == x.cols() * hidden && !flat_chains.empty() && flat_chains.size() % hidden == 0,
            "The machine's arrays do not fit each other or the ", x.cols(), " columns of X.");
    const Dense<T> weights = row_major(flat_weights.data(), x.cols(), hidden);
    const Dense<T> chains = row_major(flat_chains.data(), flat_chains.size() / hidden, hidden);
    const Index batch = std::min(chains.rows, x.rows());
    const double nanoseconds = nanoseconds_a_vector * static_cast<double>(weights.rows * chains.rows) *
                               static_cast<double>(ceil_div(hidden, lanes<T>));
    const Index threads =
        std::clamp<Index>(static_cast<Index>(nanoseconds / least_nanoseconds_a_thread), 1, context.threads());

    Machine<T> machine(weights, visible_biases, hidden_biases, chains, batch);
    PaddedMatrix<T> unpacked(x.is_sparse() ? batch : 0, x.cols());
    Random seeds(options.seed);
    context.progress.total = options.epochs;
    for (Index epoch = 0; epoch < options.epochs; context.progress.done = ++epoch) {
        for (Index first = 0; first < x.rows(); first += batch) {
            const Range rows{first, std::min(first + batch, x.rows())};
            if (x.is_sparse()) copy_rows(x, rows, unpacked.view());
            const Matrix samples = x.is_sparse() ? unpacked.view().row_slice({0, rows.size()}) : x.row_slice(rows);
            if (machine.step(context, samples, options.rate, seeds.next(), threads)) continue;
            require_finite(context, x);
            reject("Training overflowed. X should hold values from 0 to 1, and learning_rate may be too high.");
        }
    }
    machine.save(weights, visible_biases, hidden_biases, chains);
}

}  // namespace

void fit_rbm(Context& context, const Matrix& x, const RbmOptions& options, const RbmArrays& arrays) {
    const auto fit_as = [&](auto form) {
        fit(context, x, options, arrays.weights.*form, arrays.visible_biases.*form, arrays.hidden_biases.*form,
            arrays.chains.*form);
    };
    arrays.weights.narrow.empty() ? fit_as(&Floats::wide) : fit_as(&Floats::narrow);
}

}  // namespace brisk::nets
