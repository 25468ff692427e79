throw new Error("The Action is not built yet.");
