package stages

import (
	"github.com/cuaplan/cuaplan/internal/bedrock"
)

type pricesIn struct {
	Input      *float64 `plan:"input" min:"0" max:"1000000" doc:"For input that is not cached."`
	Output     *float64 `plan:"output" min:"0" max:"1000000" doc:"For output, thinking included."`
	CacheRead  *float64 `plan:"cache_read" min:"0" max:"1000000" doc:"For input read from the cache."`
	CacheWrite *float64 `plan:"cache_write" min:"0" max:"1000000" doc:"For input written to the cache."`
}

// inForce gives the list prices with the plan's in their place.
func (in pricesIn) inForce() bedrock.Prices {
	prices := bedrock.ListPrices()
	for price, given := range map[*float64]*float64{
		&prices.Input: in.Input, &prices.Output: in.Output, &prices.CacheRead: in.CacheRead, &prices.CacheWrite: in.CacheWrite,
	} {
		if given != nil {
			*price = *given
		}
	}
	if in != (pricesIn{}) {
		prices.Source = "the plan's, over the " + prices.Source
	}
	return prices
}
