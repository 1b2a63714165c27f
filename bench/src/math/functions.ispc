// The functions that ISPC's standard library has.

#define EACH(name, T, value) \
    export void name##_all(uniform int count, const uniform T xs[], const uniform T ys[], uniform T out[]) { \
        foreach (i = 0 ... count) { \
            T x = xs[i], y = ys[i]; \
            out[i] = value; \
        } \
    }
#define BOTH(name, value) EACH(name##_f, float, value) EACH(name##_d, double, value)

#define SINE_PLUS_COSINE(T) \
    static inline T sine_plus_cosine(T x) { \
        T sine, cosine; \
        sincos(x, &sine, &cosine); \
        return sine + cosine; \
    }
SINE_PLUS_COSINE(float)
SINE_PLUS_COSINE(double)

BOTH(exp, exp(x))
BOTH(ln, log(x))
BOTH(powf, pow(x, y))
BOTH(sin, sin(x))
BOTH(cos, cos(x))
BOTH(sin_cos, sine_plus_cosine(x))
BOTH(tan, tan(x))
BOTH(asin, asin(x))
BOTH(acos, acos(x))
BOTH(atan, atan(x))
BOTH(atan2, atan2(x, y))
EACH(rcp_f, float, rcp(x))
EACH(rsqrt_f, float, rsqrt(x))
