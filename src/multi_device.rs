//! One plan for each of several devices.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::array::Direction::{Forward, Inverse};
use crate::engine::parallel::map_in_parallel;
use crate::host::{Call, Team};
use crate::{
    Complex, Convolution, Convolvable, Device, Element, Error, Fft, HostOptions, Pipeline, RealFft,
    Result, Scalar,
};

/// The same plan on several devices, of any vendors, which share the items of a call on host
/// slices. Each takes a chunk whenever it is free, sized by its speed so that all end together.
///
/// If a device fails, the others stop, and the call returns that error with the device's name.
/// Clones are cheap, and any number of threads can make calls at once.
///
/// ```
/// use clspectra::{Complex32, Device, Fft, MultiDevice};
///
/// let usable = Device::list()?.into_iter().filter(|info| info.why_unusable().is_none());
/// let devices = usable.map(|info| Device::by_index(info.index())).collect::<Result<Vec<_>, _>>()?;
/// let fft = MultiDevice::new(&devices, |device| Fft::<f32>::builder([4]).build(device))?;
/// let mut spectra = vec![Complex32::ZERO; 1 << 20];
/// fft.forward_host(&vec![Complex32::ONE; 1 << 20], &mut spectra)?;
/// assert!(spectra.chunks(4).all(|spectrum| spectrum[0].re == 4.0));
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MultiDevice<P> {
    plans: Vec<P>,
    team: Arc<Team>,
}

impl<P: Send> MultiDevice<P> {
    /// Calls `build` for each device, on several threads. It must give the same plan each time.
    /// The plan, and any buffers that it holds, must be made on the device that `build` is given.
    pub fn new(devices: &[Device], build: impl Fn(&Device) -> Result<P> + Sync) -> Result<Self> {
        if devices.is_empty() {
            return Err(Error::invalid("the list of devices is empty: give at least one"));
        }
        let team = Arc::new(Team::new(devices));
        let plans = team.all(map_in_parallel(devices.iter().collect(), build))?;
        Ok(Self { plans, team })
    }
}

impl<P> MultiDevice<P> {
    /// The plan of each device, in their order.
    pub fn plans(&self) -> &[P] {
        &self.plans
    }

    pub(crate) fn team(&self) -> &Team {
        &self.team
    }

    /// Other plans for the same devices.
    pub(crate) fn with_plans(&self, plans: Vec<P>) -> Self {
        Self { plans, team: self.team.clone() }
    }

    fn share<'a, I: Element, O: Element>(
        &'a self,
        input: &[I],
        output: &mut [O],
        options: HostOptions<'_>,
        call: impl Fn(&'a P, &[I], &[O]) -> Result<Call<'a, u8, u8>>,
    ) -> Result<()> {
        let calls =
            self.plans.iter().map(|plan| call(plan, input, output)).collect::<Result<_>>()?;
        self.team.share(calls, cast_slice(input), cast_slice_mut(output), options)
    }
}

/// Defines the shared form of one of a plan's calls on slices, with and without options. What
/// follows the types leads from the plan to the part that has `host_call`.
macro_rules! shared_calls {
    ($plan:ident::{$name:ident, $with:ident} $(<$($type:ident),*>)? ($from:ty => $to:ty) $($caller:tt)*) => {
        #[doc = concat!("[`", stringify!($plan), "::", stringify!($name), "`], shared among the devices.")]
        pub fn $name$(<$($type: Element),*>)?(&self, input: &[$from], output: &mut [$to]) -> Result<()> {
            self.$with(input, output, HostOptions::new())
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") with a progress")]
        /// callback, or a memory limit for each device.
        pub fn $with$(<$($type: Element),*>)?(
            &self,
            input: &[$from],
            output: &mut [$to],
            options: HostOptions<'_>,
        ) -> Result<()> {
            self.share(input, output, options, |plan, input, output| {
                plan$($caller)*.host_call(input, output)
            })
        }
    };
}

impl<T: Scalar> MultiDevice<Fft<T>> {
    shared_calls!(Fft::{forward_host, forward_host_with} (Complex<T> => Complex<T>) .directions.get(Forward)?);
    shared_calls!(Fft::{inverse_host, inverse_host_with} (Complex<T> => Complex<T>) .directions.get(Inverse)?);
}

impl<T: Scalar> MultiDevice<RealFft<T>> {
    shared_calls!(RealFft::{forward_host, forward_host_with} (T => Complex<T>) .directions.get(Forward)?);
    shared_calls!(RealFft::{inverse_host, inverse_host_with} (Complex<T> => T) .directions.get(Inverse)?);
}

/// A pipeline that joins its items is refused, since it needs them in order.
impl<T: Scalar> MultiDevice<Pipeline<T>> {
    shared_calls!(Pipeline::{run_host, run_host_with} <I, O> (I => O) .runner);
}

impl<E: Convolvable> MultiDevice<Convolution<E>> {
    shared_calls!(Convolution::{run_host, run_host_with} (E => E));
}
