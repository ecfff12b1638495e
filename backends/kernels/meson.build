modules += {'host': {'sources': files('host.cpp'), 'dependencies': libraries}}
