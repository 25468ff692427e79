package com.example;

import java.util.HashMap;
import java.util.Map;

public class Stock {
    private final Map<String, Integer> counts = new HashMap<>();

    public void receive(String item, int count) {
        counts.merge(item, count, Integer::sum);
    }

    public int available(String item) {
        return counts.getOrDefault(item, 0);
    }
}
