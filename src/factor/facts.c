#include "factor/facts.h"

#include "base/numbers.h"

int64_t nc_factor_entries(const nc_factor_facts *facts)
{
    int64_t entries = 0;
    for (int32_t l = 0; l < NC_MIN(facts->levels, NC_MOST_LEVELS); l++)
        entries += facts->level[l].entries + facts->level[l].eliminated;
    return entries;
}

void nc_add_level(nc_factor_facts *facts, nc_level level)
{
    if (level.candidates == 0)
        return;
    nc_level *row = &facts->level[NC_MIN(facts->levels, NC_MOST_LEVELS - 1)];
    facts->levels++;
    row->candidates = NC_MAX(row->candidates, level.candidates);
    row->eliminated += level.eliminated;
    row->entries += level.entries;
    row->kappa = level.kappa;
}
