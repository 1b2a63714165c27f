// `D` gives a literal the type `T`.
#define BLACK_SCHOLES(name, T, D) \
    static inline T normal(T x) { \
        T k = 1 / (1 + D(0.2316419) * abs(x)); \
        T series = k * (D(0.31938153) + k * (D(-0.356563782) + k * (D(1.781477937) \
            + k * (D(-1.821255978) + k * D(1.330274429))))); \
        T tail = series * D(0.39894228) * exp(D(-0.5) * x * x); \
        return x > 0 ? 1 - tail : tail; \
    } \
    export void name(uniform int count, const uniform T spot[], const uniform T strike[], \
                     const uniform T years[], const uniform T rate[], const uniform T volatility[], \
                     uniform T out[]) { \
        foreach (i = 0 ... count) { \
            T s = spot[i], k = strike[i], t = years[i], r = rate[i], v = volatility[i]; \
            T spread = v * sqrt(t); \
            T d = (log(s / k) + (r + D(0.5) * v * v) * t) / spread; \
            out[i] = s * normal(d) - k * exp(-r * t) * normal(d - spread); \
        } \
    }

#define SINGLE(literal) literal##f
#define DOUBLE(literal) literal##d
BLACK_SCHOLES(black_scholes_single, float, SINGLE)
BLACK_SCHOLES(black_scholes_double, double, DOUBLE)
