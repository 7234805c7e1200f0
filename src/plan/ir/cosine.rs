//! The eight cosine and sine transforms, as plain data.

/// Result k of n samples is the sum over j of `x[j] cos(2 pi (j + a) (k + b) / period)`, or of the
/// sines, with the weights of [`end_weight`](Self::end_weight). That is half of SciPy's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cosine {
    /// The type, from 1 to 4.
    pub(crate) number: u8,
    pub(crate) is_sine: bool,
    pub(crate) is_orthogonal: bool,
}

/// The samples of a cosine transform, or its results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Domain {
    Samples,
    Results,
}

impl Cosine {
    /// Of the symmetric signal that `len` samples stand for.
    pub(crate) fn period(self, len: usize) -> usize {
        match (self.number, self.is_sine) {
            (1, false) => 2 * len - 2,
            (1, true) => 2 * len + 2,
            _ => 2 * len,
        }
    }

    /// Twice `a` for the samples, and twice `b` for the results.
    pub(crate) fn twice_offset(self, domain: Domain) -> usize {
        match (self.number, domain) {
            (2, Domain::Samples) | (3, Domain::Results) | (4, _) => 1,
            _ => 2 * usize::from(self.is_sine),
        }
    }

    /// The positions that are their own mirror images in the symmetric signal.
    pub(crate) fn ends(self, domain: Domain, len: usize) -> impl Iterator<Item = usize> {
        let is_end =
            move |at: &usize| (2 * at + self.twice_offset(domain)).is_multiple_of(self.period(len));
        [0, len - 1].into_iter().take(len).filter(is_end)
    }

    /// Other samples occur twice in a period and those at the ends once. An orthogonal transform
    /// shares that factor between its samples and its results.
    pub(crate) fn end_weight(self, domain: Domain) -> f64 {
        match domain {
            _ if self.is_orthogonal => std::f64::consts::FRAC_1_SQRT_2,
            Domain::Samples => 0.5,
            Domain::Results => 1.0,
        }
    }

    /// The transform that undoes this one, but for a factor.
    pub(crate) fn inverse(self) -> Self {
        Self { number: [1, 3, 2, 4][usize::from(self.number) - 1], ..self }
    }

    pub(crate) fn name(self) -> &'static str {
        let names = [["dct1", "dct2", "dct3", "dct4"], ["dst1", "dst2", "dst3", "dst4"]];
        names[usize::from(self.is_sine)][usize::from(self.number) - 1]
    }
}
