package mcp

import (
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxWaiting bounds the memory that a client can fill. Beyond it, nothing more is read for a while.
const maxWaiting = 256

// turn is a request that waits for the server, or is being answered.
type turn struct {
	request *jsonrpc.Request
	// batch is nil for a request that had a line to itself.
	batch *batch
	// isUnwanted is set if the client is not to get the answer.
	isUnwanted bool
	// forwarded is closed once the server has the request.
	forwarded chan struct{}
}

// queue gives the server one call at a time, in the order in which they came.
type queue struct {
	mutex   sync.Mutex
	changed *sync.Cond
	waiting []*turn
	// current is the call that is being answered, if any.
	current *turn
	// hasEnded is set when no more will come, and isAbandoned when nothing more can be answered.
	hasEnded, isAbandoned bool
}

func newQueue() *queue {
	q := new(queue)
	q.changed = sync.NewCond(&q.mutex)
	return q
}

// change runs work on the locked queue, and wakes those who wait for it.
func (q *queue) change(work func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	work()
	q.changed.Broadcast()
}

func (q *queue) add(t *turn) {
	t.forwarded = make(chan struct{})
	q.change(func() {
		for len(q.waiting) >= maxWaiting && !q.isAbandoned {
			q.changed.Wait()
		}
		q.waiting = append(q.waiting, t)
	})
}

// next waits until the server is free, and returns its next request. It returns nil when the session is over.
func (q *queue) next() (t *turn) {
	q.change(func() {
		for !q.isAbandoned && (q.current != nil || (len(q.waiting) == 0 && !q.hasEnded)) {
			q.changed.Wait()
		}
		if q.isAbandoned || len(q.waiting) == 0 {
			return
		}

		t = q.waiting[0]
		q.waiting = q.waiting[1:]
		if t.request.IsCall() {
			q.current = t
		}
	})
	return t
}

// withdraw takes out the first waiting request that is meant, and returns it or nil.
func (q *queue) withdraw(isMeant func(*turn) bool) (t *turn) {
	q.change(func() {
		if i := slices.IndexFunc(q.waiting, isMeant); i >= 0 {
			t = q.waiting[i]
			q.waiting = slices.Delete(q.waiting, i, i+1)
		}
	})
	return t
}

// batch collects the answers to requests that came in one array, since they go back in one.
type batch struct {
	// open counts the requests that are not settled yet.
	open    int
	answers [][]byte
}
