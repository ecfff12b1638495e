sources += files('page.cpp')
presets += {'app/reports/page': ['layer.js', 'page.css', 'page.html', 'page.js', 'parts.js', 'plan.js', 'route.js', 'serving.js', 'training.js']}
