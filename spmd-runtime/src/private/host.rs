//! What compiled code calls back into Rust for: printing, and running the tasks of a `launch`.

use core::ffi::c_void;

/// Runs the task of this index. Gives 0, or else the status of a failed check, with its values in the cells.
type Task = unsafe extern "C-unwind" fn(
    environment: *const c_void,
    index: u64,
    cells: *mut u64,
    host: &Host,
) -> u32;

type Launch = unsafe extern "C-unwind" fn(Task, *const c_void, u64, *mut u64, &Host, u32) -> u32;

/// Prints the message of a site with the values in the cells. Its result is ignored.
pub type Print = unsafe extern "C-unwind" fn(site: u32, cells: *const u64) -> u32;

/// Compiled code finds the two functions by their positions.
#[repr(C)]
pub struct Host {
    print: Print,
    launch: Launch,
}

impl Host {
    pub const fn new(print: Print) -> Host {
        Host { print, launch }
    }
}

/// Runs the tasks below `count`. If any fails, it reports the earliest, once none is running.
///
/// # Safety
///
/// `task` has to be a compiled task for `environment`, and `cells` `cell_count` long, which is
/// enough for the task.
unsafe extern "C-unwind" fn launch(
    task: Task,
    environment: *const c_void,
    count: u64,
    cells: *mut u64,
    host: &Host,
    #[cfg_attr(not(feature = "rayon"), expect(unused_variables))] cell_count: u32,
) -> u32 {
    #[cfg(feature = "rayon")]
    if count > 1 {
        // SAFETY: the caller's promises are passed on.
        return unsafe {
            launch_on_pool(task, environment, count, cells, host, cell_count as usize)
        };
    }
    // SAFETY: the caller vouches for the task and the cells.
    let mut statuses = (0..count).map(|index| unsafe { task(environment, index, cells, host) });
    statuses.find(|&status| status != 0).unwrap_or(0)
}

/// # Safety
///
/// As for [`launch`].
#[cfg(feature = "rayon")]
unsafe fn launch_on_pool(
    task: Task,
    environment: *const c_void,
    count: u64,
    cells: *mut u64,
    host: &Host,
    cell_count: usize,
) -> u32 {
    /// Most kernels need no more, and so no allocation.
    const FEW_CELLS: usize = 16;

    // Only a pointer's address may cross threads.
    let address = environment.expose_provenance();
    let outcome = super::pool::first_failure(count as usize, |index| {
        let (mut few, mut many) = ([0; FEW_CELLS], Vec::new());
        many.resize(if cell_count > FEW_CELLS { cell_count } else { 0 }, 0);
        let own: &mut [u64] = if many.is_empty() { &mut few[..cell_count] } else { &mut many };
        // SAFETY: the environment outlives this call and is only read, the cells are long enough,
        // and the compiler has shown that no task touches what another writes.
        match unsafe {
            task(core::ptr::with_exposed_provenance(address), index as u64, own.as_mut_ptr(), host)
        } {
            0 => None,
            status => Some((status, own.to_vec())),
        }
    });
    let Some((status, values)) = outcome else { return 0 };
    // SAFETY: both are `cell_count` long.
    unsafe { cells.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    status
}
