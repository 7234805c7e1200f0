//! The steps on each element.

use super::PipelineBuilder;
use crate::pipeline::step::Step;
use crate::plan::ir::request::{Unary, Verb};
use crate::{CustomStep, Element, Operand, Scalar, View};

/// Steps on each element.
impl<T: Scalar> PipelineBuilder<T> {
    /// Multiplies by `factor`.
    pub fn scale(self, factor: f64) -> Self {
        self.step("scale", Step::Scale(factor))
    }

    /// Adds `offset`, to both parts of complex data: -127.5 centres a radio's unsigned bytes.
    pub fn offset(self, offset: f64) -> Self {
        self.step("offset", Step::Offset(offset))
    }

    /// The complex conjugate.
    pub fn conjugate(self) -> Self {
        self.step("conjugate", Step::Unary(Unary::Conjugate))
    }

    /// Drops the imaginary part.
    pub fn real_part(self) -> Self {
        self.step("real_part", Step::Unary(Unary::RealPart))
    }

    /// Makes real data complex, so that custom code or a loop can give it an imaginary part.
    pub fn complex(self) -> Self {
        self.step("complex", Step::Complex)
    }

    /// The absolute value. It neither overflows nor vanishes where its square would.
    pub fn magnitude(self) -> Self {
        self.step("magnitude", Step::Unary(Unary::Magnitude))
    }

    /// The square of the magnitude.
    pub fn power(self) -> Self {
        self.step("power", Step::Unary(Unary::Power))
    }

    /// The angle in radians, from -pi to pi.
    pub fn phase(self) -> Self {
        self.step("phase", Step::Unary(Unary::Phase))
    }

    /// Divides by the magnitude, and leaves 0 as it is. Of real data this is the sign.
    #[doc(alias = "sign", alias = "whiten")]
    pub fn unit_phase(self) -> Self {
        self.step("unit_phase", Step::Unary(Unary::UnitPhase))
    }

    /// Keeps real data from `least` to `most`, either of which can be infinite. A NaN stays one.
    #[doc(alias = "clip")]
    pub fn clamp(self, least: f64, most: f64) -> Self {
        self.step("clamp", Step::Clamp([least, most]))
    }

    /// Gives 0 for the elements whose magnitude is less than `level`, and keeps the others.
    pub fn threshold(self, level: f64) -> Self {
        self.step("threshold", Step::Threshold(level))
    }

    /// Replaces real data by a table's entries: x gives entry x, and between two entries it gives the
    /// point on the line between them. Beyond either end it gives the entry there, and for NaN it
    /// gives NaN. The table has any element type, and up to 2^24 entries.
    #[doc(alias = "interp", alias = "lut")]
    pub fn look_up<'a, E: Element>(self, table: impl Into<View<'a, E>>) -> Self {
        self.step("look_up", Step::LookUp(table.into().into()))
    }

    /// 20 log10 of the magnitude, and no less than `floor`.
    pub fn decibels(self, floor: f64) -> Self {
        self.step("decibels", Step::Decibels { floor, of_power: false })
    }

    /// 10 log10 of data that is a power already, and no less than `floor`.
    pub fn power_decibels(self, floor: f64) -> Self {
        self.step("power_decibels", Step::Decibels { floor, of_power: true })
    }

    /// The power of a spectrum, scaled for its window so that a tone shows its mean square, as
    /// SciPy's `scaling="spectrum"`. A half spectrum also counts the negative frequencies.
    pub fn power_spectrum(self) -> Self {
        self.step("power_spectrum", Step::ScaledPower { sample_rate: None })
    }

    /// As [`power_spectrum`](Self::power_spectrum), per unit of frequency: SciPy's
    /// `scaling="density"`.
    pub fn power_density(self, sample_rate: f64) -> Self {
        self.step("power_density", Step::ScaledPower { sample_rate: Some(sample_rate) })
    }

    /// Adds the matching elements of a buffer or a saved array.
    #[expect(clippy::should_implement_trait, reason = "it adds a step, and not to the builder")]
    pub fn add(self, operand: impl Into<Operand>) -> Self {
        self.step("add", Step::Add { operand: operand.into(), factor: 1.0, has_number: false })
    }

    /// Subtracts the matching elements of a buffer or a saved array.
    pub fn subtract(self, operand: impl Into<Operand>) -> Self {
        self.step(
            "subtract",
            Step::Add { operand: operand.into(), factor: -1.0, has_number: false },
        )
    }

    /// Adds `factor` times the matching elements of a buffer or a saved array.
    #[doc(alias = "axpy")]
    pub fn add_scaled(self, operand: impl Into<Operand>, factor: f64) -> Self {
        self.step("add_scaled", Step::Add { operand: operand.into(), factor, has_number: true })
    }

    /// Multiplies by the matching elements of a buffer or a saved array.
    pub fn multiply(self, operand: impl Into<Operand>) -> Self {
        self.with("multiply", Verb::Multiply, operand.into(), false)
    }

    /// Multiplies by the conjugates of the matching elements of a buffer or a saved array.
    pub fn multiply_conjugate(self, operand: impl Into<Operand>) -> Self {
        self.with("multiply_conjugate", Verb::Multiply, operand.into(), true)
    }

    /// Divides by the matching elements of a buffer or a saved array.
    pub fn divide(self, operand: impl Into<Operand>) -> Self {
        self.with("divide", Verb::Divide, operand.into(), false)
    }

    /// Divides by the conjugates of the matching elements of a buffer or a saved array.
    pub fn divide_conjugate(self, operand: impl Into<Operand>) -> Self {
        self.with("divide_conjugate", Verb::Divide, operand.into(), true)
    }

    /// Replaces the data by a buffer, or by a saved array of any shape.
    pub fn load(self, operand: impl Into<Operand>) -> Self {
        self.with("load", Verb::Load, operand.into(), false)
    }

    /// Keeps a copy of the data, which later steps take by its `name`. Saving under that name again
    /// replaces it, so a loop can carry any number of arrays from one iteration to the next.
    pub fn save(self, name: &str) -> Self {
        self.step("save", Step::Save(name.to_owned()))
    }

    /// Runs the caller's own OpenCL C on each element. If it does not compile, the error of
    /// [`build`](Self::build) holds the compiler's message, with the code's own line numbers.
    ///
    /// # Safety
    /// In every run, whatever its items and scalars, the code must read only within its arrays,
    /// write only to `x` and its own variables, and use no barrier. [`measure`](Self::measure) runs
    /// it too, on noise.
    pub unsafe fn custom(self, step: CustomStep) -> Self {
        self.step("custom", Step::Custom(step))
    }

    /// Names the buffer and the number of the step before, for
    /// [`with_buffer`](crate::Pipeline::with_buffer) and
    /// [`with_scalar`](crate::Pipeline::with_scalar). Several steps can share a name.
    pub fn named(self, name: &str) -> Self {
        self.step("named", Step::Named(name.to_owned()))
    }

    fn with(self, name: &'static str, verb: Verb, operand: Operand, conjugated: bool) -> Self {
        self.step(name, Step::With { verb, operand, conjugated })
    }
}
