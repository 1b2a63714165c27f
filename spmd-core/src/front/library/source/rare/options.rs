// The methods of `Option` and `Result` that few kernels call.

impl<T> Option<T> {
    fn inspect(self, look: impl FnOnce(&T)) -> Self {
        self.as_ref().map(look);
        self
    }
    fn map_or_default<U: Default>(self, map: impl FnOnce(T) -> U) -> U {
        self.map(map).unwrap_or_default()
    }
    fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: DerefMut,
    {
        self.as_mut().map(DerefMut::deref_mut)
    }
    fn take_if(&mut self, test: impl FnOnce(&mut T) -> bool) -> Self {
        if test(self.as_mut()?) { self.take() } else { None }
    }
    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert_with(Default::default)
    }
}
impl<A, B> Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) { (self.map(|pair| pair.0), self.map(|pair| pair.1)) }
}
impl<T, E> Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> { self.map_or(Ok(None), |inner| inner.map(Some)) }
}

impl<T, E> Result<T, E> {
    fn inspect(self, look: impl FnOnce(&T)) -> Self {
        self.as_ref().map(look);
        self
    }
    fn inspect_err(self, look: impl FnOnce(&E)) -> Self {
        self.as_ref().map_err(look);
        self
    }
    fn map_or_default<U: Default>(self, map: impl FnOnce(T) -> U) -> U {
        self.map(map).unwrap_or_default()
    }
    fn expect_err(self, message: &str) -> E { self.err().expect(message) }
}
impl<T, E> Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(inner) => inner.map(Ok),
            Err(error) => Some(Err(error)),
        }
    }
}
