// `Option` and `Result`.

pub mod option {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord)]
    pub enum Option<T> {
        None,
        Some(T),
    }

    impl<T> Default for Option<T> {
        fn default() -> Self { None }
    }
    impl<T> From<T> for Option<T> {
        fn from(value: T) -> Self { Some(value) }
    }

    impl<T> Try for Option<T> {
        type Output = T;
        type Residual = ();
        fn branch(this: Self) -> Result<T, ()> { this.ok_or(()) }
        fn from_output(output: T) -> Self { Some(output) }
    }
    impl<T> FromResidual<()> for Option<T> {
        fn from_residual(_: ()) -> Self { None }
    }

    impl<T> Option<T> {
        fn is_some(&self) -> bool { matches!(*self, Some(_)) }
        fn is_none(&self) -> bool { !self.is_some() }
        fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(false, test) }
        fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(true, test) }
        fn as_ref(&self) -> Option<&T> {
            match self {
                Some(x) => Some(x),
                None => None,
            }
        }
        fn as_mut(&mut self) -> Option<&mut T> {
            match self {
                Some(x) => Some(x),
                None => None,
            }
        }
        fn as_deref(&self) -> Option<&T::Target>
        where
            T: Deref,
        {
            self.as_ref().map(Deref::deref)
        }
        fn iter(&self) -> Optional<&T> { Optional(self.as_ref()) }
        fn iter_mut(&mut self) -> Optional<&mut T> { Optional(self.as_mut()) }

        fn expect(self, message: &str) -> T {
            assert!(matches!(self, Some(_)), "{message}");
            self.unwrap_unchecked()
        }
        fn unwrap(self) -> T {
            assert!(matches!(self, Some(_)), "called `Option::unwrap()` on a `None` value");
            self.unwrap_unchecked()
        }
        // The last arm of a `match` is not tested.
        fn unwrap_unchecked(self) -> T {
            match self {
                Some(x) => x,
            }
        }
        fn unwrap_or(self, other: T) -> T {
            match self {
                Some(x) => x,
                None => other,
            }
        }
        fn unwrap_or_else(self, other: impl FnOnce() -> T) -> T {
            match self {
                Some(x) => x,
                None => other(),
            }
        }
        fn unwrap_or_default(self) -> T
        where
            T: Default,
        {
            self.unwrap_or_else(Default::default)
        }

        fn map<U>(self, map: impl FnOnce(T) -> U) -> Option<U> {
            match self {
                Some(x) => Some(map(x)),
                None => None,
            }
        }
        fn map_or<U>(self, other: U, map: impl FnOnce(T) -> U) -> U {
            match self {
                Some(x) => map(x),
                None => other,
            }
        }
        fn map_or_else<U>(self, other: impl FnOnce() -> U, map: impl FnOnce(T) -> U) -> U {
            match self {
                Some(x) => map(x),
                None => other(),
            }
        }
        fn ok_or<E>(self, error: E) -> Result<T, E> {
            match self {
                Some(x) => Ok(x),
                None => Err(error),
            }
        }
        fn ok_or_else<E>(self, error: impl FnOnce() -> E) -> Result<T, E> {
            match self {
                Some(x) => Ok(x),
                None => Err(error()),
            }
        }
        fn and<U>(self, other: Option<U>) -> Option<U> {
            match self {
                Some(_) => other,
                None => None,
            }
        }
        fn and_then<U>(self, next: impl FnOnce(T) -> Option<U>) -> Option<U> {
            self.map_or(None, next)
        }
        fn filter(self, test: impl FnOnce(&T) -> bool) -> Self {
            match self {
                Some(x) if test(&x) => Some(x),
                _ => None,
            }
        }
        fn or(self, other: Self) -> Self {
            match self {
                Some(_) => self,
                None => other,
            }
        }
        fn or_else(self, other: impl FnOnce() -> Self) -> Self {
            match self {
                Some(_) => self,
                None => other(),
            }
        }
        fn xor(self, other: Self) -> Self {
            match (self, other) {
                (_, None) => self,
                (None, _) => other,
                _ => None,
            }
        }
        fn zip<U>(self, other: Option<U>) -> Option<(T, U)> { Some((self?, other?)) }

        fn take(&mut self) -> Self { replace(self, None) }
        fn replace(&mut self, value: T) -> Self { replace(self, Some(value)) }
        fn insert(&mut self, value: T) -> &mut T {
            *self = Some(value);
            match self {
                Some(x) => x,
            }
        }
        fn get_or_insert(&mut self, value: T) -> &mut T {
            match self {
                Some(x) => x,
                None => self.insert(value),
            }
        }
        fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
            match self {
                Some(x) => x,
                None => self.insert(make()),
            }
        }
    }

    impl<T> Option<&T> {
        fn copied(self) -> Option<T> { Some(*self?) }
        fn cloned(self) -> Option<T>
        where
            T: Clone,
        {
            self.map(Clone::clone)
        }
    }
    impl<T> Option<&mut T> {
        fn copied(self) -> Option<T> { Some(*self?) }
    }
    impl<T> Option<Option<T>> {
        fn flatten(self) -> Option<T> { self? }
    }
}

pub mod result {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Result<T, E> {
        Ok(T),
        Err(E),
    }

    impl<T, E> Try for Result<T, E> {
        type Output = T;
        type Residual = E;
        fn branch(this: Self) -> Self { this }
        fn from_output(output: T) -> Self { Ok(output) }
    }
    impl<T, E, F: From<E>> FromResidual<E> for Result<T, F> {
        fn from_residual(error: E) -> Self { Err(From::from(error)) }
    }

    impl<T, E> Result<T, E> {
        fn is_ok(&self) -> bool { matches!(*self, Ok(_)) }
        fn is_err(&self) -> bool { matches!(*self, Err(_)) }
        fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool { self.ok().is_some_and(test) }
        fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool { self.err().is_some_and(test) }
        fn ok(self) -> Option<T> {
            match self {
                Ok(x) => Some(x),
                Err(_) => None,
            }
        }
        fn err(self) -> Option<E> {
            match self {
                Ok(_) => None,
                Err(error) => Some(error),
            }
        }
        fn as_ref(&self) -> Result<&T, &E> {
            match self {
                Ok(x) => Ok(x),
                Err(error) => Err(error),
            }
        }
        fn as_mut(&mut self) -> Result<&mut T, &mut E> { reinterpret(self.as_ref()) }

        fn expect(self, message: &str) -> T { self.ok().expect(message) }
        fn unwrap(self) -> T { self.expect("called `Result::unwrap()` on an `Err` value") }
        fn unwrap_err(self) -> E {
            self.err().expect("called `Result::unwrap_err()` on an `Ok` value")
        }
        fn unwrap_or(self, other: T) -> T {
            match self {
                Ok(x) => x,
                Err(_) => other,
            }
        }
        fn unwrap_or_else(self, other: impl FnOnce(E) -> T) -> T {
            match self {
                Ok(x) => x,
                Err(error) => other(error),
            }
        }
        fn unwrap_or_default(self) -> T
        where
            T: Default,
        {
            self.ok().unwrap_or_default()
        }

        fn map<U>(self, map: impl FnOnce(T) -> U) -> Result<U, E> { Ok(map(self?)) }
        fn map_err<F>(self, map: impl FnOnce(E) -> F) -> Result<T, F> {
            match self {
                Ok(x) => Ok(x),
                Err(error) => Err(map(error)),
            }
        }
        fn map_or<U>(self, other: U, map: impl FnOnce(T) -> U) -> U { self.ok().map_or(other, map) }
        fn map_or_else<U>(self, other: impl FnOnce(E) -> U, map: impl FnOnce(T) -> U) -> U {
            match self {
                Ok(x) => map(x),
                Err(error) => other(error),
            }
        }
        fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
            match self {
                Ok(_) => other,
                Err(error) => Err(error),
            }
        }
        fn and_then<U>(self, next: impl FnOnce(T) -> Result<U, E>) -> Result<U, E> { next(self?) }
        fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
            match self {
                Ok(x) => Ok(x),
                Err(_) => other,
            }
        }
        fn or_else<F>(self, other: impl FnOnce(E) -> Result<T, F>) -> Result<T, F> {
            match self {
                Ok(x) => Ok(x),
                Err(error) => other(error),
            }
        }
    }
    impl<T, E> Result<Result<T, E>, E> {
        fn flatten(self) -> Result<T, E> { self? }
    }
}
