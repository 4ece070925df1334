module example.com/primes

go 1.27.0
