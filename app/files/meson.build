sources += files(
  'csv.cpp', 'document.cpp', 'fields.cpp', 'json.cpp', 'json_lines.cpp', 'lines.cpp', 'output.cpp', 'safetensors.cpp',
  'source.cpp',
)
