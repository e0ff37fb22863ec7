; Compares tnt_nearest with a sort of all distances.
pro check_nearest
  compile_opt idl2
  catch, failure
  if failure ne 0 then begin
    print, !error_state.msg
    exit, status=1
  endif
  seed = 1
  points = randomu(seed, 3, 500)
  indices = tnt_nearest(points, 20, distances=distances, workers=2)
  for point = 0, 499 do begin
    all = sqrt(total((double(points) - rebin(double(points[*, point]), 3, 500)) ^ 2, 1))
    order = (sort(all))[1:20]
    if ~array_equal(indices[*, point], order) || max(abs(distances[*, point] - all[order])) gt 1d-14 then $
      message, 'the neighbours differ'
  endfor
  print, 'the neighbours of 500 points agree'
end
