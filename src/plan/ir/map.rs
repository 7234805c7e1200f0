//! Functions from a cell's digits to an index. Addresses, positions along an axis and the edges of
//! padding are all of this one kind.

/// A linear function of the digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub(crate) origin: i64,
    pub(crate) strides: Vec<i64>,
}

impl Form {
    /// The value of one of so many digits.
    pub(crate) fn digit(digit: usize, digits: usize) -> Self {
        Self { origin: 0, strides: (0..digits).map(|at| i64::from(at == digit)).collect() }
    }

    pub(crate) fn times(mut self, factor: i64) -> Self {
        self.origin *= factor;
        self.strides.iter_mut().for_each(|stride| *stride *= factor);
        self
    }

    pub(crate) fn plus(mut self, constant: i64) -> Self {
        self.origin += constant;
        self
    }

    pub(crate) fn add(&mut self, other: &Self, factor: i64) {
        self.origin += other.origin * factor;
        for (stride, other) in self.strides.iter_mut().zip(&other.strides) {
            *stride += other * factor;
        }
    }

    /// The least and the greatest value over cells whose digits are below `lens`.
    fn range(&self, lens: &[usize]) -> (i64, i64) {
        let reaches = self.strides.iter().zip(lens).map(|(stride, &len)| stride * (len as i64 - 1));
        reaches.fold((self.origin, self.origin), |(low, high), reach| {
            (low + reach.min(0), high + reach.max(0))
        })
    }
}

/// A term that is added only where `when` is not negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bend {
    pub(crate) when: Form,
    pub(crate) add: Form,
}

/// A function of the digits that is linear piece by piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Map {
    pub(crate) form: Form,
    pub(crate) bends: Vec<Bend>,
}

impl From<Form> for Map {
    fn from(form: Form) -> Self {
        Self { form, bends: Vec::new() }
    }
}

impl Map {
    pub(crate) fn add(&mut self, other: &Self, factor: i64) {
        if factor == 0 {
            return;
        }
        self.form.add(&other.form, factor);
        let scaled =
            |bend: &Bend| Bend { when: bend.when.clone(), add: bend.add.clone().times(factor) };
        self.bends.extend(other.bends.iter().map(scaled));
    }

    /// The first form, then each bend's condition and term: the order of the kernel's table.
    pub(crate) fn forms(&self) -> impl Iterator<Item = &Form> {
        let bends = self.bends.iter().flat_map(|bend| [&bend.when, &bend.add]);
        std::iter::once(&self.form).chain(bends)
    }

    /// Limits on the values over cells whose digits are below `lens`.
    pub(crate) fn range(&self, lens: &[usize]) -> (i64, i64) {
        self.bends.iter().fold(self.form.range(lens), |(low, high), bend| {
            let (least, most) = bend.add.range(lens);
            (low + least.min(0), high + most.max(0))
        })
    }
}

/// The cells at which `map` lies in `0..limit`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bound {
    pub(crate) map: Map,
    pub(crate) limit: usize,
}

impl Bound {
    pub(crate) fn new(map: impl Into<Map>, limit: usize) -> Self {
        Self { map: map.into(), limit }
    }

    /// Whether every cell with digits below `lens` is within the bound, so that it needs no check.
    pub(crate) fn always_holds(&self, lens: &[usize]) -> bool {
        let (low, high) = self.map.range(lens);
        low >= 0 && high < self.limit as i64
    }
}
