/* The M nearest neighbours of each point, farmed out by TNT: a MEX file for Octave and MATLAB.
 *
 *     mkoctfile --mex tnt_nearest.c $(pkg-config --cflags --libs troop)
 *     [indices, distances] = tnt_nearest(points, 100, '--workers', '4')
 *
 * points is N by D, and both results are N by M; points count from 1. `troop` has to be on the PATH. */

#include <mex.h>
#include <tnt.h>

static int is_plain(const mxArray *array) {
    return mxIsDouble(array) && !mxIsComplex(array) && !mxIsSparse(array) && mxGetNumberOfDimensions(array) == 2;
}

void mexFunction(int results, mxArray *result[], int count, const mxArray *given[]) {
    if (count < 2 || !is_plain(given[0]) || !mxIsNumeric(given[1]) || mxGetNumberOfElements(given[1]) != 1)
        mexErrMsgIdAndTxt("tnt:usage", "it takes a real matrix of doubles, a number, and then options");
    size_t n = mxGetM(given[0]), d = mxGetN(given[0]);
    double wanted = mxGetScalar(given[1]);
    if (!(wanted >= 1 && wanted < n) || wanted != (size_t)wanted)
        mexErrMsgIdAndTxt("tnt:usage", "M has to be a whole number from 1 to N - 1");
    const char **options = mxCalloc(count - 1, sizeof *options);
    for (int at = 2; at < count; at++)
        if (!(options[at - 2] = mxArrayToString(given[at]))) mexErrMsgIdAndTxt("tnt:usage", "an option is a string");

    /* Columns lie together here, and rows in the library. */
    size_t m = (size_t)wanted;
    double *points = mxMalloc(n * d * sizeof *points), *distances = mxMalloc(n * m * sizeof *distances);
    int64_t *indices = mxMalloc(n * m * sizeof *indices);
    for (size_t at = 0; at < n * d; at++) points[at % n * d + at / n] = mxGetPr(given[0])[at];
    if (tnt_nearest(points, n, d, m, indices, distances, options)) mexErrMsgIdAndTxt("tnt:failed", "%s", tnt_error());
    for (int which = 0; which < (results > 1 ? 2 : 1); which++) {
        double *cells = mxGetPr(result[which] = mxCreateDoubleMatrix(n, m, mxREAL));
        for (size_t at = 0; at < n * m; at++) cells[at / m + at % m * n] = which ? distances[at] : indices[at] + 1;
    }
}
