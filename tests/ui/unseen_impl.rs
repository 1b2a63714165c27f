#[derive(Default, PartialEq)]
#[spmd::data]
struct Point(f32);

impl Point {
    fn length(&self) -> f32 {
        self.0.abs()
    }
}

#[spmd::kernel]
fn kernel(x: f32) -> f32 {
    let is_origin = Point(x) == Point(0.0);
    let length = Point(x).length();
    let origin = Point::default();
    if is_origin { origin.0 } else { length }
}

fn main() {}
