//! A program without the standard library. Its exit status is the lanes that its kernels ran with.

#![no_std]
#![no_main]

#[cfg_attr(target_os = "linux", link(name = "c"))]
unsafe extern "C" {
    safe fn abort() -> !;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    spmd_platforms::check() as i32
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// `core` comes compiled for unwinding.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
