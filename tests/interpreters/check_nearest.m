% Compares tnt_nearest with a sort of all distances.
rand('seed', 1);
points = rand(500, 3);
[indices, distances] = tnt_nearest(points, 20, '--workers', '2');
[sorted, order] = sort(sqrt(sum((permute(points, [1 3 2]) - permute(points, [3 1 2])) .^ 2, 3)), 2);
assert(indices, order(:, 2:21));
assert(distances, sorted(:, 2:21), 1e-14);
fail('tnt_nearest([0; NaN], 1)', 'point 1 has the coordinate NaN');
disp('the neighbours of 500 points agree');
