#define STEPS 64

#define BINOMIAL(name, T) \
    export void name(uniform int count, const uniform T spot[], const uniform T strike[], \
                     const uniform T years[], const uniform T rate[], const uniform T volatility[], \
                     uniform T out[]) { \
        foreach (i = 0 ... count) { \
            T dt = years[i] / STEPS; \
            T up = exp(volatility[i] * sqrt(dt)); \
            T down = 1 / up, growth = exp(rate[i] * dt); \
            T chance = (growth - down) / (up - down); \
            T values[STEPS + 1]; \
            for (uniform int j = 0; j <= STEPS; j++) { \
                T end = spot[i] * pow(up, (T)(2 * j - STEPS)); \
                values[j] = max(strike[i] - end, (T)0); \
            } \
            T if_up = chance / growth, if_down = (1 - chance) / growth; \
            for (uniform int nodes = STEPS; nodes > 0; nodes--) { \
                for (uniform int j = 0; j < nodes; j++) { \
                    values[j] = if_down * values[j] + if_up * values[j + 1]; \
                } \
            } \
            out[i] = values[0]; \
        } \
    }

BINOMIAL(binomial_single, float)
BINOMIAL(binomial_double, double)
