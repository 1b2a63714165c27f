//! Rays through a bounding volume hierarchy of triangles. They go in all directions, as rays do after
//! a bounce, so each has a stack of its own.

use std::ops::Range;

use self::scene::{Bounds, Node, Ray, Triangle, nearest_hit};
use super::prelude::*;
use crate::geometry::Vec3;

#[spmd::module]
mod scene {
    use crate::geometry::Vec3;

    #[repr(C)]
    pub struct Ray {
        pub origin: Vec3,
        pub direction: Vec3,
    }

    #[repr(C)]
    pub struct Triangle {
        pub corner: Vec3,
        pub edges: [Vec3; 2],
    }

    #[derive(Default)]
    #[repr(C)]
    pub struct Bounds {
        pub low: Vec3,
        pub high: Vec3,
    }

    /// A leaf has `count` triangles from `first`. Any other node has its two children there.
    #[derive(Default)]
    #[repr(C)]
    pub struct Node {
        pub bounds: Bounds,
        pub first: u32,
        pub count: u32,
    }

    pub struct Hit {
        pub distance: f32,
        pub triangle: u32,
    }

    impl Bounds {
        #[inline(always)]
        fn is_hit(&self, origin: Vec3, inverse: Vec3, limit: f32) -> bool {
            let to = |corner: Vec3| (corner - origin).zip(inverse, |gap, scale| gap * scale);
            let (low, high) = (to(self.low), to(self.high));
            let (near, far) = (low.zip(high, f32::min), low.zip(high, f32::max));
            near.x.max(near.y).max(near.z).max(0.0) <= far.x.min(far.y).min(far.z).min(limit)
        }
    }

    impl Triangle {
        /// How far along the ray it lies, by the method of Möller and Trumbore.
        #[inline(always)]
        fn distance(&self, ray: &Ray) -> Option<f32> {
            let (offset, across) = (ray.origin - self.corner, ray.direction.cross(self.edges[1]));
            let (scale, up) = (1.0 / self.edges[0].dot(across), offset.cross(self.edges[0]));
            let (u, v) = (offset.dot(across) * scale, ray.direction.dot(up) * scale);
            let distance = self.edges[1].dot(up) * scale;
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        }
    }

    #[inline(always)]
    pub fn nearest_hit(nodes: &[Node], triangles: &[Triangle], ray: &Ray) -> Option<Hit> {
        let inverse = Vec3::new(1.0, 1.0, 1.0).zip(ray.direction, |one, step| one / step);
        let (mut nearest, mut limit) = (None, f32::MAX);
        let (mut stack, mut depth) = ([0u32; 32], 1);
        while depth > 0 {
            depth -= 1;
            let node = &nodes[stack[depth] as usize];
            if !node.bounds.is_hit(ray.origin, inverse, limit) {
                continue;
            }
            if node.count == 0 {
                (stack[depth], stack[depth + 1]) = (node.first, node.first + 1);
                depth += 2;
            }
            for triangle in node.first..node.first + node.count {
                if let Some(distance) = triangles[triangle as usize].distance(ray)
                    && distance < limit
                {
                    (nearest, limit) = (Some(Hit { distance, triangle }), distance);
                }
            }
        }
        nearest
    }
}

/// Gives each ray the light that it finds: more from a near triangle that faces it.
#[forms]
#[spmd::kernel(float = "contract")]
fn trace(nodes: &[Node], triangles: &[Triangle], rays: &[Ray], out: &mut [f32]) {
    for (ray, light) in foreach(rays.iter().zip(out.iter_mut())) {
        *light = nearest_hit(nodes, triangles, ray).map_or(0.0, |hit| {
            let edges = triangles[hit.triangle as usize].edges;
            edges[0].cross(edges[1]).normalised().dot(ray.direction).abs() / (1.0 + hit.distance)
        });
    }
}

const LEAF_TRIANGLES: usize = 4;

/// Fills in the node `at` for some of the triangles, which it halves along their longest axis.
fn build(nodes: &mut Vec<Node>, at: usize, triangles: &mut [Triangle], range: Range<usize>) {
    let own = &mut triangles[range.clone()];
    let corners =
        || own.iter().flat_map(|t| [t.corner, t.corner + t.edges[0], t.corner + t.edges[1]]);
    let extreme = |pick: fn(f32, f32) -> f32| corners().reduce(|a, b| a.zip(b, pick)).unwrap();
    let bounds = Bounds { low: extreme(f32::min), high: extreme(f32::max) };
    if own.len() <= LEAF_TRIANGLES {
        nodes[at] = Node { bounds, first: range.start as u32, count: own.len() as u32 };
        return;
    }
    let size = (bounds.high - bounds.low).to_array();
    let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap();
    own.sort_by(|a, b| a.corner.to_array()[axis].total_cmp(&b.corner.to_array()[axis]));
    let (first, middle) = (nodes.len(), range.start.midpoint(range.end));
    nodes[at] = Node { bounds, first: first as u32, count: 0 };
    nodes.resize_with(first + 2, Node::default);
    build(nodes, first, triangles, range.start..middle);
    build(nodes, first + 1, triangles, middle..range.end);
}

type Ispc = unsafe extern "C" fn(*const Node, *const Triangle, i32, *const Ray, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let ray_count = track.size.count(2000, 4001);
    let (mut inputs, count) = (Inputs::new(), 4000);
    let triangle =
        |_| Triangle { corner: inputs.point(1.0), edges: [(); 2].map(|()| inputs.point(0.1)) };
    let (mut triangles, mut nodes) =
        (Vec::from_iter((0..count).map(triangle)), vec![Node::default()]);
    build(&mut nodes, 0, &mut triangles, 0..count);
    let ray = |_| Ray { origin: inputs.point(1.0), direction: Vec3::normalised(inputs.point(1.0)) };
    let rays = Vec::from_iter((0..ray_count).map(ray));
    track
        .race(vec![0.0; rays.len()], Agreement::MostlyWithin(1e-4))
        .rust(trace_in, |kernel, out| kernel(&nodes, &triangles, &rays, out))
        // SAFETY: the nodes' indices are in bounds, the tree is less deep than the stack, and `out`
        // is as long as `rays`.
        .ispc(&["trace"], |kernel: Ispc, out| unsafe {
            let count = rays.len() as i32;
            kernel(nodes.as_ptr(), triangles.as_ptr(), count, rays.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
