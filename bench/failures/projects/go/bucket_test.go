package limiter

import (
	"fmt"
	"testing"
)

func TestAllowsUpToTheLimit(t *testing.T) {
	for limit := 1; limit <= 8; limit++ {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			bucket := New(limit)
			for i := 0; i < limit; i++ {
				if err := bucket.Take("web"); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestRefusesPastTheLimit(t *testing.T) {
	bucket, allowed := New(3), 0
	for i := 0; i < 10; i++ {
		if bucket.Take("web") == nil {
			allowed++
		}
	}
	if allowed != 3 {
		t.Errorf("allowed %d requests, want 3", allowed)
	}
}

func TestClientsAreApart(t *testing.T) {
	bucket := New(1)
	for _, client := range []string{"web", "mobile", "batch"} {
		if err := bucket.Take(client); err != nil {
			t.Error(err)
		}
	}
}
