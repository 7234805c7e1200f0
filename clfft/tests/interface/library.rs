//! A library with clFFT's interface, and the OpenCL objects that the tests give it.

use std::ffi::{CString, c_void};
use std::sync::LazyLock;

use clspectra::Device;
use clspectra::interop::export_context;
pub use clspectra::interop::ocl::{self, Buffer, Queue};

pub const INTERLEAVED: usize = 1;
pub const PLANAR: usize = 2;
pub const HERMITIAN: usize = 3;
pub const HERMITIAN_PLANAR: usize = 4;
pub const REAL: usize = 5;
pub const OUT_OF_PLACE: usize = 2;
pub const FORWARD: isize = -1;
pub const BACKWARD: isize = 1;
pub const PRE: usize = 0;
pub const POST: usize = 1;

pub struct Library(libloading::Library);

pub static OURS: LazyLock<Library> = LazyLock::new(|| {
    let file = libloading::library_filename("clspectra_clfft");
    // SAFETY: loading it runs nothing.
    let library =
        unsafe { libloading::Library::new(std::env::current_exe().unwrap().with_file_name(file)) };
    Library(library.unwrap())
});

static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::best().unwrap());

pub fn new_queue() -> Queue {
    let (context, device) = export_context(&DEVICE).unwrap();
    Queue::new(&context, device, None).unwrap()
}

pub fn has_doubles() -> bool {
    DEVICE.info().supports_f64()
}

pub fn upload<T: ocl::OclPrm>(queue: &Queue, values: &[T]) -> Buffer<T> {
    Buffer::builder()
        .queue(queue.clone())
        .len(values.len())
        .copy_host_slice(values)
        .build()
        .unwrap()
}

pub fn download<T: ocl::OclPrm>(buffer: &Buffer<T>) -> Vec<T> {
    let mut values = vec![T::default(); buffer.len()];
    buffer.read(&mut values).enq().unwrap();
    values
}

pub fn raw<T: ocl::OclPrm>(buffer: &Buffer<T>) -> usize {
    buffer.as_core().as_ptr().addr()
}

pub fn raw_event(event: &ocl::Event) -> usize {
    // SAFETY: the tests use it only while the event lives.
    unsafe { event.as_ptr_ref() }.addr()
}

/// As an argument, to be read.
pub fn at<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).cast::<c_void>().expose_provenance()
}

/// As an argument, to be written.
pub fn out<T>(value: &mut T) -> usize {
    std::ptr::from_mut(value).expose_provenance()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    let is_close = |(found, expected): (&f32, &f32)| (found - expected).abs() < 1e-5;
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(is_close), "{found:?} is not {expected:?}");
}

impl Library {
    /// The system's clFFT. Call it before ours is loaded, which then answers to that name.
    pub fn original() -> Self {
        // SAFETY: its constructors only make locks.
        let library = unsafe { libloading::Library::new("libclFFT.so.2") };
        let library = Self(library.expect("clFFT is missing: scripts/test-clfft installs it"));
        let context = new_queue().context().as_ptr().addr();
        let status =
            library.call("CreateDefaultPlan", &[out(&mut 0_usize), context, 1, at(&17_usize)]);
        assert_eq!(status, 4097, "this is not the original, which refuses the length 17");
        library
    }

    /// Integers and pointers are passed alike, and those that a function does not take do no harm.
    pub fn call(&self, name: &str, arguments: &[usize]) -> i32 {
        type W = usize;
        type Function = unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W) -> i32;
        let a: [W; 10] = std::array::from_fn(|n| arguments.get(n).copied().unwrap_or(0));
        // SAFETY: the tests pass what the header asks for.
        unsafe {
            let function = self.0.get::<Function>(format!("clfft{name}").as_bytes()).unwrap();
            function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9])
        }
    }

    pub fn plan(&self, queue: &Queue, lengths: &[usize]) -> Plan<'_> {
        let (mut handle, context) = (0, queue.context().as_ptr().addr());
        let arguments = [out(&mut handle), context, lengths.len(), at(lengths)];
        assert_eq!(self.call("CreateDefaultPlan", &arguments), 0);
        Plan { library: self, handle, queue: queue.clone() }
    }
}

pub struct Plan<'a> {
    pub library: &'a Library,
    pub handle: usize,
    pub queue: Queue,
}

/// The arguments of `clfftEnqueueTransform`.
#[derive(Default)]
pub struct Call<'a> {
    pub direction: isize,
    pub inputs: &'a [usize],
    pub outputs: &'a [usize],
    pub temporary: usize,
    pub waits: &'a [usize],
    pub event: usize,
}

impl Plan<'_> {
    /// With the handle as the first argument.
    pub fn call(&self, name: &str, arguments: &[usize]) -> i32 {
        self.library.call(name, &[&[self.handle], arguments].concat())
    }

    #[track_caller]
    pub fn set(&self, name: &str, arguments: &[usize]) -> &Self {
        assert_eq!(self.call(&format!("Set{name}"), arguments), 0, "{name}");
        self
    }

    pub fn set_scale(&self, direction: isize, scale: f32) -> i32 {
        type Function = unsafe extern "C" fn(usize, i32, f32) -> i32;
        // SAFETY: that is its type.
        unsafe {
            self.library.0.get::<Function>(b"clfftSetPlanScale").unwrap()(
                self.handle,
                direction as i32,
                scale,
            )
        }
    }

    /// The function is called `f`, and a handle of 0 is no user data.
    pub fn set_callback(&self, kind: usize, source: &str, local_bytes: usize, user_data: usize) {
        let source = CString::new(source).unwrap();
        let buffers = usize::from(user_data != 0);
        self.set(
            "PlanCallback",
            &[at(c"f"), at(&*source), local_bytes, kind, at(&user_data), buffers],
        );
    }

    pub fn bake(&self) -> i32 {
        self.call("BakePlan", &[1, at(&self.queue.as_ptr())])
    }

    pub fn enqueue(&self, call: Call<'_>) -> i32 {
        let list = |handles: &[usize]| if handles.is_empty() { 0 } else { at(handles) };
        let Call { direction, inputs, outputs, temporary, waits, event } = call;
        let queue = self.queue.as_ptr();
        let order = [direction as usize, 1, at(&queue), waits.len(), list(waits), event];
        self.call(
            "EnqueueTransform",
            &[&order[..], &[list(inputs), list(outputs), temporary]].concat(),
        )
    }

    pub fn forward(&self, inputs: &[usize], outputs: &[usize]) -> i32 {
        self.enqueue(Call { direction: FORWARD, inputs, outputs, ..Call::default() })
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        self.library.call("DestroyPlan", &[out(&mut self.handle)]);
    }
}
