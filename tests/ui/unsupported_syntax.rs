macro_rules! twice {
    ($x:expr) => {
        $x * 2
    };
}

#[spmd::data]
static mut TOTAL: u32 = 0;

#[spmd::kernel]
fn kernel(x: u32) -> u32 {
    let _ = vec![x];
    let _ = twice!(x);
    let _ = cfg!(unix);
    let _ = dbg!(x);
    let _ = x as u128;
    let _ = 1_u128;
    let _: &dyn Send = &x;
    let _: Option<fn()> = None;
    let _ = async {};
    let _ = &raw const x;
    #[cfg(unix)]
    let _ = x;
    unsafe { TOTAL }
}

fn main() {}
