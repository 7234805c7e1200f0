//! Which two real samples of a line share a register.
//!
//! A real transform takes samples 2 j and 2 j + 1 as its complex point j. Cosine transforms pair
//! their samples in other orders. Only a tile's registers know of those: cells stay in natural order.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pairs {
    pub(crate) digit: usize,
    /// Along that digit.
    pub(crate) samples: usize,
    /// Without one, each register holds two neighbours.
    pub(crate) order: Option<Order>,
}

impl Pairs {
    pub(crate) fn of_neighbours(digit: usize, samples: usize) -> Self {
        Self { digit, samples, order: None }
    }

    pub(crate) fn order_or_neighbours(&self) -> Order {
        let part = |first| Run::new(first as i64, 2, (self.samples + 1 - first) / 2);
        self.order.unwrap_or(Order { points: self.samples.div_ceil(2), parts: [0, 1].map(part) })
    }

    /// The position of the sample in this part of a point, if it holds one.
    #[cfg(test)]
    pub(crate) fn position(&self, point: usize, part: usize) -> Option<usize> {
        let Run { first, step, start, end } = self.order_or_neighbours().parts[part];
        let ahead = (start..end).contains(&point).then_some((first + step * point as i64) as usize);
        ahead.map(|ahead| ahead.min(2 * self.samples - 1 - ahead))
    }
}

/// Which samples the real parts of a line's points hold, and which the imaginary parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Order {
    pub(crate) points: usize,
    pub(crate) parts: [Run; 2],
}

/// Point j from `start` to before `end` holds the sample at `first + step j`. A run that passes
/// the last sample turns back there: of 6 samples, 0, 2, 4, 6, 8, 10 stands for 0, 2, 4, 5, 3, 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) first: i64,
    pub(crate) step: i64,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Run {
    pub(crate) fn new(first: i64, step: i64, points: usize) -> Self {
        Self { first, step, start: 0, end: points }
    }

    /// The same run through the samples from the last to the first. It must not turn back.
    pub(crate) fn reversed(self, samples: usize) -> Self {
        Self { first: samples as i64 - 1 - self.first, step: -self.step, ..self }
    }
}
