// Package gate keeps an agent from calling work done before the project's checks pass. It runs them at the end of a
// turn, keeps the evidence, and holds the reviews. Package checks reads the settings and runs single commands.
package gate
