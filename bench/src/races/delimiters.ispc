export uniform int delimiters(uniform int count, const uniform unsigned int8 text[], uniform unsigned int out[]) {
    uniform int quotes = 0, n = 0;
    foreach (i = 0 ... count) {
        unsigned int8 c = text[i];
        int is_quote = c == 34 ? 1 : 0;
        int before = quotes + exclusive_scan_add(is_quote);
        quotes += popcnt(c == 34);
        if (c == 44 && (before & 1) == 0)
            n += packed_store_active(&out[n], (unsigned int)i);
    }
    return n;
}
