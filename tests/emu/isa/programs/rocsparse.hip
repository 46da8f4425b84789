// The CSR matrix-vector product. The values are small integers, so every order of summing is exact.
#include "harness.h"

#include <rocsparse/rocsparse.h>

constexpr int ROWS = 1500, COLUMNS = 20000;

struct Pattern {
    std::vector<int> starts{0}, columns;

    // The library chooses its kernel by the rows' lengths, and gives a long row several workgroups.
    explicit Pattern(int mean_length)
    {
        for (int row = 0; row < ROWS; row++) {
            int length = row == 700 ? 9000 : random_bits() % (2 * mean_length);
            for (int i = 0; i < length; i++)
                columns.push_back(COLUMNS / length * i + random_bits() % (COLUMNS / length));
            starts.push_back(columns.size());
        }
    }
};

template <class T> std::vector<T> small_values(size_t count)
{
    return series<T>(count, [](size_t) { return int(random_bits() % 17) - 8; });
}

template <class T, class Analyse, class Multiply>
void product(const char *name, rocsparse_handle handle, const Pattern &pattern, Analyse analyse,
             Multiply multiply)
{
    const T alpha = 2, beta = -3;
    const int count = pattern.columns.size();
    auto values = small_values<T>(count), x = small_values<T>(COLUMNS), y = small_values<T>(ROWS);
    auto expected = series<T>(ROWS, [&](size_t row) {
        T sum = 0;
        for (int i = pattern.starts[row]; i < pattern.starts[row + 1]; i++)
            sum += values[i] * x[pattern.columns[i]];
        return alpha * sum + beta * y[row];
    });
    OnDevice<int> starts(pattern.starts), columns(pattern.columns);
    OnDevice<T> matrix(values), in(x);
    rocsparse_mat_descr description;
    rocsparse_mat_info analysis;
    MUST(rocsparse_create_mat_descr(&description));
    MUST(rocsparse_create_mat_info(&analysis));
    MUST(analyse(handle, rocsparse_operation_none, ROWS, COLUMNS, count, description, matrix.data,
                 starts.data, columns.data, analysis));
    for (rocsparse_mat_info info : {rocsparse_mat_info{}, analysis}) {
        OnDevice<T> out(y);
        MUST(multiply(handle, rocsparse_operation_none, ROWS, COLUMNS, count, &alpha, description,
                      matrix.data, starts.data, columns.data, info, in.data, &beta, out.data));
        report(name, out.read() == expected);
    }
    MUST(rocsparse_destroy_mat_info(analysis));
    MUST(rocsparse_destroy_mat_descr(description));
}

int main()
{
    rocsparse_handle handle;
    MUST(rocsparse_create_handle(&handle));
    for (int mean_length : {1, 6, 20, 40, 150}) {
        Pattern pattern(mean_length);
        product<f32>("csrmv f32", handle, pattern, rocsparse_scsrmv_analysis, rocsparse_scsrmv);
        product<f64>("csrmv f64", handle, pattern, rocsparse_dcsrmv_analysis, rocsparse_dcsrmv);
    }
    MUST(rocsparse_destroy_handle(handle));
}
