// The angles of sines, cosines and slopes.

// Up to a half, asin |x|. Beyond, where that grows steep, acos |x| / 2 = asin sqrt((1 - |x|) / 2).
fn flat_asin<T: Float>(x: T) -> (bool, T) {
    let is_steep = fabs(x) > 0.5;
    let square = select(is_steep, mad(fabs(x), -0.5, 0.5), x * x);
    let sine = select(is_steep, sqrt(square), fabs(x));
    (is_steep, mad(sine * square, polynomial(square, T::__ASIN), sine))
}

// The angle of a slope in 0..=1, from the nearer axis.
fn angle_from_axis<T: Float>(slope: T, is_steep: bool) -> T {
    let square = slope * slope;
    let angle = mad(slope * square, polynomial(square, T::__ATAN), slope);
    select(is_steep, Consts::<T>::FRAC_PI_2 - angle, angle)
}

impl<T: Float> T {
    fn asin(self) -> T {
        let (is_steep, angle) = flat_asin(self);
        copysign(select(is_steep, mad(angle, -2.0, Consts::<T>::FRAC_PI_2), angle), self)
    }

    fn acos(self) -> T {
        let (is_steep, angle) = flat_asin(self);
        let steep = (2.0, select(self < 0.0, Consts::<T>::PI, 0.0));
        let (factor, start) = select(is_steep, steep, (-1.0, Consts::<T>::FRAC_PI_2));
        mad(angle.__flip_sign(self.to_bits()), factor, start)
    }

    fn atan(self) -> T {
        let is_steep = fabs(self) > 1.0;
        copysign(angle_from_axis(select(is_steep, 1.0 / fabs(self), fabs(self)), is_steep), self)
    }

    fn atan2(self, x: T) -> T {
        let (up, across) = (fabs(self), fabs(x));
        let is_steep = up > across;
        let (rise, run) = select(is_steep, (across, up), (up, across));
        // Two zeros, or two infinities, have no quotient.
        let slope = select(rise == run, select(rise == 0.0, 0.0, 1.0), rise / run);
        let angle = angle_from_axis(slope, is_steep);
        copysign(select(x.is_sign_negative(), Consts::<T>::PI - angle, angle), self)
    }
}
