// Package limiter counts requests for each client.
package limiter

import (
	"fmt"
	"sync"
)

type Bucket struct {
	mu    sync.Mutex
	limit int
	used  map[string]int
}

func New(limit int) *Bucket {
	return &Bucket{limit: limit, used: map[string]int{}}
}

func (b *Bucket) Take(client string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used[client] >= b.limit {
		return fmt.Errorf("%s is over its limit of %d", client, b.limit)
	}
	b.used[client]++
	return nil
}
