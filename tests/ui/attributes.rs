#[spmd::kernel]
struct NotAFunction;

#[spmd::data]
fn not_data() {}

#[spmd::module]
fn not_a_module() {}

#[spmd::function(width = 4)]
fn has_options() {}

struct Plain;

#[spmd::data]
impl Plain {}

impl Plain {
    #[spmd::kernel]
    fn method(&self) {}
}

#[spmd::kernel]
const fn constant() {}

#[spmd::kernel]
async fn asynchronous() {}

#[spmd::kernel]
#[track_caller]
fn tracking() {}

fn main() {}
