; The M nearest neighbours of each point, farmed out by TNT. For IDL and GNU Data Language.
;
;   indices = tnt_nearest(points, 100, DISTANCES=distances, WORKERS=4)
;
; POINTS is D by N, and both results are M by N; points count from 0. LIBRARY is the path of libtroop.so,
; which by default is that of the same installation. `troop` has to be on the PATH.
function tnt_nearest, points, m, distances=distances, workers=workers, library=library
  compile_opt idl2
  if size(points, /n_dimensions) ne 2 then message, 'POINTS has to be D by N'
  kind = size(points, /type)
  if kind ge 14 then if ~array_equal(fix(double(points), type=kind), points) then $
    message, 'POINTS has integers that no double holds; subtract an offset first'
  if n_elements(library) eq 0 then $
    library = file_dirname((routine_info('tnt_nearest', /source, /functions)).path) + '/../../lib/libtroop.so'
  if n_elements(workers) eq 0 then workers = -1
  shape = long64(size(points, /dimensions))
  if m lt 1 or m ge shape[1] then message, 'M has to be from 1 to N - 1'
  indices = lon64arr(m, shape[1])
  distances = dblarr(m, shape[1])
  status = call_external(library, 'tnt_nearest_idl', shape[1], shape[0], long64(m), long64(workers), $
                         double(points), indices, distances)
  if status ne 0 then message, 'the search has failed'
  return, indices
end
