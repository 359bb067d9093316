package tokens

import "slices"

// A merger counts the tokens of pieces by byte-pair encoding: starting from single
// bytes, it keeps joining the two neighbours that make the lowest-ranked token, the
// leftmost first. A queue of possible joins makes that O(n log n).
type merger struct {
	vocabulary
	piece string
	parts []part // indexed by the offset at which a part starts
	joins joinQueue
}

type part struct {
	previous, next int32
	joinRank       uint32 // of this part and the next together
}

func (m *merger) count(piece string) int {
	if len(piece) == 1 || m.rank(piece) != noRank {
		return 1
	}

	size := int32(len(piece))
	m.piece = piece
	m.parts = slices.Grow(m.parts[:0], len(piece))
	m.joins = slices.Grow(m.joins[:0], len(piece))
	for i := range size {
		m.parts = append(m.parts, part{previous: i - 1, next: i + 1})
	}
	for i := range size {
		m.offer(i)
	}

	tokens := len(piece)
	for len(m.joins) > 0 {
		rank, i := m.joins.pop()
		left := &m.parts[i]
		if left.joinRank != rank {
			continue // one of the two has since been joined to something else
		}

		right := &m.parts[left.next]
		left.next = right.next
		right.joinRank = noRank
		if left.next < size {
			m.parts[left.next].previous = i
		}

		tokens--
		m.offer(i)
		if left.previous >= 0 {
			m.offer(left.previous)
		}
	}

	return tokens
}

// offer queues the join of the part at i with the next one, if that makes a token.
func (m *merger) offer(i int32) {
	left := &m.parts[i]
	left.joinRank = noRank
	if int(left.next) < len(m.piece) {
		left.joinRank = m.rank(m.piece[i:m.parts[left.next].next])
	}
	if left.joinRank != noRank {
		m.joins.push(left.joinRank, i)
	}
}

// A joinQueue is a min-heap of rank<<32 | offset. container/heap would allocate for each.
type joinQueue []uint64

func (q *joinQueue) push(rank uint32, offset int32) {
	join := uint64(rank)<<32 | uint64(offset)
	heap := append(*q, join)
	hole := len(heap) - 1
	for ; hole > 0 && heap[(hole-1)/2] > join; hole = (hole - 1) / 2 {
		heap[hole] = heap[(hole-1)/2]
	}
	heap[hole] = join
	*q = heap
}

func (q *joinQueue) pop() (rank uint32, offset int32) {
	heap := *q
	size := len(heap) - 1
	first := heap[0]
	moved := heap[size]
	hole := 0

	for child := 1; child < size; child = 2*hole + 1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= moved {
			break
		}
		heap[hole] = heap[child]
		hole = child
	}

	heap[hole] = moved
	*q = heap[:size]
	return uint32(first >> 32), int32(uint32(first))
}
